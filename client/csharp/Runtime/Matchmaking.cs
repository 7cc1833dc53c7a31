using System;
using System.Collections.Generic;
using Mayfly.Internal;

namespace Mayfly
{
    /// <summary>
    /// A client's requests to the room host at its URL. Keep running frames while one is pending. A failure is thrown
    /// at the await, as a MayflyException.
    /// </summary>
    public sealed unsafe class Matchmaking
    {
        delegate ErrorCode Ask(NativeClient client, NativeRoomRequest* room, ulong* id);
        delegate void OnReply(RoomInfo[] rooms, string ticket, MayflyException failure);

        readonly Binding binding;
        readonly Dictionary<ulong, OnReply> waiting = new Dictionary<ulong, OnReply>();

        internal Matchmaking(Binding binding)
        {
            this.binding = binding;
        }

        /// <summary>The public rooms that match the request's Type, Where and Within.</summary>
        public Pending<RoomInfo[]> List(RoomRequest query = null)
        {
            return Send(Native.mayfly_list_rooms, query ?? new RoomRequest(), (rooms, ticket) => rooms);
        }

        /// <summary>Creates a room, and takes no seat in it.</summary>
        public Pending<RoomInfo> Create(RoomRequest room) => Send(
            Native.mayfly_create_room, room, (rooms, ticket) => rooms[0]);

        /// <summary>The client renews the reservation until it joins that room, reserves again or calls
        /// Release().</summary>
        public Pending<Seat> Reserve(RoomRequest room)
        {
            return Send(Native.mayfly_reserve_seats, room, (rooms, ticket) => new Seat(rooms[0], ticket));
        }

        public void Release() => Native.Check(Native.mayfly_release_seats(binding.Client));

        internal void Collect(Queue<Action> completions)
        {
            if (waiting.Count == 0) return;
            NativeArray replies;
            Native.Check(Native.mayfly_room_replies(binding.Client, &replies));
            for (int index = 0; index < replies.Count; ++index)
                completions.Enqueue(Take(((NativeRoomReply*)replies.Items)[index]));
        }

        internal void Abandon(Queue<Action> completions)
        {
            var failure = new MayflyException(ErrorCode.Stopped, "the client was disposed of");
            foreach (OnReply onReply in waiting.Values) completions.Enqueue(() => onReply(null, null, failure));
            waiting.Clear();
        }

        Action Take(NativeRoomReply reply)
        {
            OnReply onReply = waiting[reply.Id];
            waiting.Remove(reply.Id);
            var rooms = new RoomInfo[reply.Rooms.Count];
            for (int index = 0; index < rooms.Length; ++index)
                rooms[index] = new RoomInfo(((NativeRoom*)reply.Rooms.Items)[index]);
            string ticket = reply.Ticket.ToString();
            MayflyException failure =
                reply.Status != ErrorCode.None ? new MayflyException(reply.Status, reply.Message.ToString()) : null;
            return () => onReply(rooms, ticket, failure);
        }

        Pending<T> Send<T>(Ask ask, RoomRequest room, Func<RoomInfo[], string, T> convert)
        {
            ulong id;
            using (NativeScope scope = binding.Scope)
            {
                NativeRoomRequest request = room.ToNative(scope);
                Native.Check(ask(binding.Client, &request, &id));
            }
            var pending = new Pending<T>();
            waiting[id] = (rooms, ticket, failure) =>
                pending.Complete(failure == null ? convert(rooms, ticket) : default(T), failure);
            return pending;
        }
    }
}
