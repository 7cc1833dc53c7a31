using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using Mayfly.Internal;

namespace Mayfly
{
    /// <summary>
    /// A game client, whose World mirrors a server's. Use it from one thread. A native thread keeps the connection
    /// alive between frames, and never calls managed code.
    /// </summary>
    public sealed unsafe partial class Client : IDisposable
    {
        readonly Binding binding;
        readonly Action<LogLevel, string> log;
        /// <summary>Calls of game code that are due.</summary>
        readonly Queue<Action> completions = new Queue<Action>();
        /// <summary>What the game's steps and continuations have thrown in this frame.</summary>
        readonly List<Exception> failures = new List<Exception>();
        bool isCallingGame;
        bool wasReplay;

        public Client(Schema schema, ClientOptions options = null)
        {
            options = options ?? new ClientOptions();
            binding = new Binding(options.Create(schema ?? throw new ArgumentNullException(nameof(schema))));
            log = options.Log;
            World = new World(binding);
            Rooms = new Matchmaking(binding);
            Capture = new Capture(binding);
            Replay = new Replay(binding);
        }

        public World World { get; }
        public Matchmaking Rooms { get; }
        public Capture Capture { get; }
        public Replay Replay { get; }
        public bool IsInFrame { get; private set; }
        public bool IsDisposed { get; private set; }

        public ClientState State
        {
            get {
                ClientState state;
                Native.Check(Native.mayfly_get_state(binding.Client, &state));
                return state;
            }
        }

        /// <summary>The whole initial state has arrived.</summary>
        public bool IsSynchronized => Connection->IsSynchronized != 0;
        public ulong ServerTick => Connection->ServerTick;
        public ulong BytesSent => Connection->BytesSent;
        public ulong BytesReceived => Connection->BytesReceived;
        /// <summary>It is empty unless the client is connected.</summary>
        public Identity Identity => new Identity(Connection->Identity);

        /// <summary>The room as it was when this client joined it. Null unless it is connected to a room
        /// host.</summary>
        public RoomInfo Room
        {
            get {
                NativeRoom* room = Connection->Room;
                return room != null ? new RoomInfo(*room) : null;
            }
        }

        NativeConnection* Connection
        {
            get {
                NativeConnection* connection;
                Native.Check(Native.mayfly_get_connection(binding.Client, &connection));
                return connection;
            }
        }

        /// <summary>Starts connecting. A later frame has the outcome. Null keeps the present URL or payload.</summary>
        public void Connect(string url = null, byte[] joinPayload = null)
        {
            using (NativeScope scope = binding.Scope)
            {
                NativeString payload = scope.Bytes(joinPayload);
                Native.Check(
                    Native.mayfly_connect(binding.Client, scope.Text(url), joinPayload != null ? &payload : null));
            }
        }

        /// <summary>Leaves the current room, if any, and starts connecting to another.</summary>
        public void Join(RoomRequest room, string url = null)
        {
            using (NativeScope scope = binding.Scope)
            {
                NativeRoomRequest request = room.ToNative(scope);
                Native.Check(Native.mayfly_join(binding.Client, &request, scope.Text(url)));
            }
        }

        public void Join(Seat seat) => Join(
            new RoomRequest { Name = seat.Room.Name, Code = seat.Room.Code, Ticket = seat.Ticket });

        /// <summary>Sends what is pending and disconnects: at once, or at the end of the current frame.</summary>
        public void Disconnect() => Native.Check(Native.mayfly_disconnect(binding.Client));
        /// <summary>Hands over all of this client's authority, and then disconnects. Keep running frames
        /// meanwhile.</summary>
        public void Drain() => Native.Check(Native.mayfly_drain(binding.Client));

        /// <summary>For sessions that start from now on.</summary>
        public void SetToken(string token)
        {
            using (NativeScope scope = binding.Scope)
                Native.Check(Native.mayfly_set_token(binding.Client, scope.Text(token)));
        }

        /// <summary>Sleeps for up to a minute while servicing the sockets, for a program with no engine.</summary>
        public void Wait(TimeSpan time) => Native.Check(Native.mayfly_wait(binding.Client, time.TotalSeconds));

        /// <summary>
        /// Receives, runs the prediction's steps, and resumes what awaits a response. What a step throws is thrown by
        /// EndFrame(), so that the game still gets the frame's news.
        /// </summary>
        public Frame BeginFrame()
        {
            // An engine goes on after an exception in a script, which has then skipped its EndFrame().
            if (IsInFrame) EndFrame();
            NativeFrame* native;
            Native.Check(Native.mayfly_begin_frame(binding.Client, &native));
            ++binding.Epoch;
            IsInFrame = true;
            var frame = new Frame(*native);
            CollectOutcomes(frame, native->Log);
            CallGame(runsSteps: true);
            return frame;
        }

        /// <summary>Sends, and clears the frame's lists.</summary>
        public void EndFrame()
        {
            if (isCallingGame)
                throw new MayflyException(ErrorCode.Usage, "a frame cannot begin or end inside BeginFrame()");
            bool wasInFrame = IsInFrame;
            IsInFrame = false;
            if (wasInFrame && binding.IsDestroyed) return;
            ++binding.Epoch;
            try
            {
                Native.Check(Native.mayfly_end_frame(binding.Client));
            }
            catch (MayflyException failure)
            {
                failures.Add(failure);
            }
            if (IsDisposed) Dispose();
            ThrowFailures();
        }

        /// <summary>
        /// Disconnects, and frees the native client. What still awaits a response gets Disconnected. Inside
        /// BeginFrame(), as after an await, this waits for EndFrame().
        /// </summary>
        public void Dispose()
        {
            IsDisposed = true;
            if (isCallingGame || binding.IsDestroyed) return;
            binding.Destroy();
            World.AbandonRequests(completions);
            Rooms.Abandon(completions);
            CallGame(runsSteps: false);
            ThrowFailures();
        }

        void CollectOutcomes(Frame frame, NativeArray lines)
        {
            for (int index = 0; log != null && index < lines.Count; ++index)
                AddLogLine(((NativeLogLine*)lines.Items)[index]);
            World.CollectResponses(completions);
            // A request that was made in a replay has a response only if the capture does.
            if (wasReplay && !frame.IsReplay) World.AbandonRequests(completions);
            wasReplay = frame.IsReplay;
            Rooms.Collect(completions);
        }

        void AddLogLine(NativeLogLine line)
        {
            LogLevel level = line.Level;
            string text = line.Text.ToString();
            completions.Enqueue(() => log(level, text));
        }

        void CallGame(bool runsSteps)
        {
            isCallingGame = true;
            try
            {
                if (runsSteps) RunSteps();
                while (completions.Count != 0) Complete(completions.Dequeue());
            }
            finally
            {
                isCallingGame = false;
            }
        }

        void Complete(Action completion)
        {
            try
            {
                completion();
            }
            catch (Exception failure)
            {
                failures.Add(failure);
            }
        }

        void ThrowFailures()
        {
            if (failures.Count == 0) return;
            Exception failure = failures.Count == 1 ? failures[0] : new AggregateException(failures);
            failures.Clear();
            ExceptionDispatchInfo.Capture(failure).Throw();
        }
    }
}
