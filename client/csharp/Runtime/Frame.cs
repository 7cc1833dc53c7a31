using System.Collections.Generic;
using Mayfly.Internal;

// What a client says of its frame, its connection and its clock. Times are in seconds.
namespace Mayfly
{
    public readonly struct Frame
    {
        public readonly ulong Number;
        public readonly double Dt;
        public readonly bool IsReplay;
        // What has happened to the connection since the last frame, in this order.
        public readonly bool Connected, Synchronized, Disconnected;
        public readonly DisconnectReason DisconnectReason;
        public readonly string DisconnectMessage;

        internal Frame(NativeFrame frame)
        {
            Number = frame.Number;
            Dt = frame.Dt;
            IsReplay = frame.IsReplay != 0;
            Connected = frame.Connected != 0;
            Synchronized = frame.Synchronized != 0;
            Disconnected = frame.Disconnected != 0;
            DisconnectReason = frame.DisconnectReason;
            DisconnectMessage = frame.DisconnectMessage.ToString();
        }
    }

    /// <summary>A peer's identity, as the server's authenticator has decided it.</summary>
    public sealed class Identity
    {
        internal unsafe Identity(NativeIdentity identity)
        {
            var attributes = new string[identity.Attributes.Count];
            for (int index = 0; index < attributes.Length; ++index)
                attributes[index] = ((NativeString*)identity.Attributes.Items) [index].ToString();
            Name = identity.Name.ToString();
            Attributes = attributes;
        }

        public string Name { get; }
        public IReadOnlyList<string> Attributes { get; }
    }

    public readonly struct ServerClock
    {
        public readonly double TickDuration;
        /// <summary>The server's estimated current tick.</summary>
        public readonly double PresentTick;
        /// <summary>The tick at which remote entities are shown.</summary>
        public readonly double ViewTick;
        public readonly ulong NewestTick;
        public readonly double Delay, RoundTrip;
        /// <summary>The number of mispredictions so far.</summary>
        public readonly ulong Corrections;
        /// <summary>The latest frame was a seek in a replay.</summary>
        public readonly bool HasJumped;

        internal ServerClock(NativeClock clock)
        {
            TickDuration = clock.TickDuration;
            PresentTick = clock.PresentTick;
            ViewTick = clock.ViewTick;
            NewestTick = clock.NewestTick;
            Delay = clock.Delay;
            RoundTrip = clock.RoundTrip;
            Corrections = clock.Corrections;
            HasJumped = clock.HasJumped != 0;
        }
    }
}
