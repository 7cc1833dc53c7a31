using System;
using System.Collections.Generic;
using Mayfly.Internal;

namespace Mayfly
{
    /// <summary>The value of a room's property: a text, or if that is null, a number.</summary>
    public readonly struct RoomValue
    {
        public readonly string Text;
        public readonly double Number;

        internal RoomValue(string text, double number)
        {
            Text = text;
            Number = number;
        }

        public static implicit operator RoomValue(string text) => new RoomValue(text ?? "", 0);
        public static implicit operator RoomValue(double number) => new RoomValue(null, number);
        public override string ToString() => Text ?? Number.ToString(System.Globalization.CultureInfo.InvariantCulture);
    }

    /// <summary>It includes both ends.</summary>
    public readonly struct RoomRange
    {
        public readonly double Least, Most;

        public RoomRange(double least = double.NegativeInfinity, double most = double.PositiveInfinity)
        {
            Least = least;
            Most = most;
        }
    }

    /// <summary>Which room a client wants. The members mean what those of the C++ RoomRequest do.</summary>
    public sealed class RoomRequest
    {
        public string Name, Code, Ticket, Type;
        public readonly Dictionary<string, RoomValue> Where = new Dictionary<string, RoomValue>();
        public readonly Dictionary<string, RoomRange> Within = new Dictionary<string, RoomRange>();
        public readonly Dictionary<string, RoomValue> Properties = new Dictionary<string, RoomValue>();
        public CreateRoom Create;
        public uint Seats;
        public uint PartySize = 1;
        public bool IsPrivate, Spectate;

        internal unsafe NativeRoomRequest ToNative(NativeScope scope)
        {
            var ranges = (NativeRange*)scope.Allocate(Within.Count * sizeof(NativeRange));
            int count = 0;
            foreach (KeyValuePair<string, RoomRange> range in Within)
                ranges[count++] = new NativeRange { Name = scope.Text(range.Key), Least = range.Value.Least,
                    Most = range.Value.Most };
            return new NativeRoomRequest {
                Size = (UIntPtr)sizeof(NativeRoomRequest),
                Name = scope.Text(Name),
                Code = scope.Text(Code),
                Ticket = scope.Text(Ticket),
                Type = scope.Text(Type),
                Where = ToNative(Where, scope),
                Within = new NativeArray { Items = ranges, Size = (UIntPtr)count },
                Properties = ToNative(Properties, scope),
                Create = Create,
                Seats = Seats,
                PartySize = PartySize,
                IsPrivate = Native.Flag(IsPrivate),
                Spectate = Native.Flag(Spectate),
            };
        }

        static unsafe NativeArray ToNative(Dictionary<string, RoomValue> properties, NativeScope scope)
        {
            var items = (NativeProperty*)scope.Allocate(properties.Count * sizeof(NativeProperty));
            int count = 0;
            foreach (KeyValuePair<string, RoomValue> property in properties)
            {
                RoomValue value = property.Value;
                items[count++] = new NativeProperty { Name = scope.Text(property.Key), Text = scope.Text(value.Text),
                    Number = value.Number };
            }
            return new NativeArray { Items = items, Size = (UIntPtr)count };
        }
    }

    public sealed class RoomInfo
    {
        public readonly string Name, Type;
        /// <summary>Empty unless the room is private.</summary>
        public readonly string Code;
        public readonly IReadOnlyDictionary<string, RoomValue> Properties;
        public readonly uint Seats, Taken, Spectators;
        public readonly bool IsLocked;

        internal unsafe RoomInfo(NativeRoom room)
        {
            var properties = new Dictionary<string, RoomValue>();
            for (int index = 0; index < room.Properties.Count; ++index)
            {
                NativeProperty property = ((NativeProperty*)room.Properties.Items)[index];
                properties[NativeString.Read(property.Name)] =
                    new RoomValue(NativeString.Read(property.Text), property.Number);
            }
            Name = room.Name.ToString();
            Type = room.Type.ToString();
            Code = room.Code.ToString();
            Properties = properties;
            Seats = room.Seats;
            Taken = room.Taken;
            Spectators = room.Spectators;
            IsLocked = room.IsLocked != 0;
        }
    }

    /// <summary>A reservation. Anyone who has the room's name and the ticket can claim one of its seats.</summary>
    public sealed class Seat
    {
        public readonly RoomInfo Room;
        public readonly string Ticket;

        internal Seat(RoomInfo room, string ticket)
        {
            Room = room;
            Ticket = ticket;
        }
    }
}
