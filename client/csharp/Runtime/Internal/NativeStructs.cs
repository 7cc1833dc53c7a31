using System;
using System.Text;

// The structs of mayfly.h. A C bool is a byte, so that every struct is passed as it is, with no marshalling.
// The native library assigns their fields.
#pragma warning disable 649
namespace Mayfly.Internal
{
    enum Role
    {
        Component = 1,
        Event = 2,
        Request = 3,
        Response = 4
    }

    readonly struct NativeType
    {
        public readonly Role Role;
        public readonly uint Component, Id;

        public NativeType(Role role, uint component, uint id)
        {
            Role = role;
            Component = component;
            Id = id;
        }

        public bool Is(NativeType other) => Role == other.Role && Component == other.Component && Id == other.Id;
    }

    struct NativeClient
    {
        public ulong Handle;
    }

    unsafe struct NativeValue
    {
        public ulong Handle;
        public byte* Scalars;
    }

    unsafe struct NativeString
    {
        public byte* Data;
        public UIntPtr Size;

        public override string ToString() => Size == UIntPtr.Zero ? ""
                                                                  : Encoding.UTF8.GetString(Data, checked((int)Size));

        /// <summary>For a string that ends with a zero. Null gives null.</summary>
        public static string Read(byte* text)
        {
            if (text == null) return null;
            int size = 0;
            while (text[size] != 0) ++size;
            return Encoding.UTF8.GetString(text, size);
        }
    }

    unsafe struct NativeArray
    {
        public void* Items;
        public UIntPtr Size;

        public int Count => checked((int)Size);
    }

    struct NativeLinkConditions
    {
        public UIntPtr Size;
        public double Delay, Jitter;
        public ulong BytesPerSecond;
        public double StallEvery, StallLength, CutEvery;
        public ulong Seed;
        public double DatagramLoss;
    }

    unsafe struct NativeClientOptions
    {
        public UIntPtr Size;
        public byte* Url;
        public NativeString JoinPayload, Schema;
        public byte *Token, AuthorityFile, Fingerprint, ServerName;
        public byte AllowInsecure, Quiet;
        public double Timeout, ReconnectFor;
        public UIntPtr MaxMessageBytes, MaxUnreadBytes, MaxUnacknowledgedBytes, MaxListEntries, MaxWorldBytes;
        public byte* CaptureFile;
        public double CaptureKeepLast;
        public byte* BuildId;
        public byte CaptureJoinPayload;
        public byte* ReplayAs;
        public NativeLinkConditions* LinkConditions;
    }

    struct NativeIdentity
    {
        public NativeString Name;
        public NativeArray Attributes;
    }

    unsafe struct NativeConnection
    {
        public ClientState State;
        public byte IsSynchronized;
        public ulong ServerTick, BytesSent, BytesReceived;
        public NativeIdentity Identity;
        public NativeString Address;
        public NativeRoom* Room;
    }

    struct NativeLogLine
    {
        public LogLevel Level;
        public NativeString Text;
    }

    struct NativeFrame
    {
        public ulong Number;
        public double Dt;
        public byte IsReplay, Connected, Synchronized, Disconnected;
        public DisconnectReason DisconnectReason;
        public NativeString DisconnectMessage;
        public NativeArray Log;
    }

    struct NativeComponent
    {
        public Entity Entity;
        public NativeValue Value;
    }

    struct NativePose
    {
        public double X, Y, Z;
        public float QuatX, QuatY, QuatZ, QuatW;
        public byte IsKnown;
    }

    struct NativeEntityCode
    {
        public Entity Entity;
        public int Code;
    }

    unsafe struct NativeUpdate
    {
        public Entity Entity;
        public NativeValue Value;
        public ulong Tick;
        public ulong* Changed;
    }

    struct NativeEvent
    {
        public Entity Entity;
        public NativeValue Value;
        public ulong Tick;
    }

    unsafe struct NativeEmitOptions
    {
        public UIntPtr Size;
        public byte** Audience;
        public UIntPtr AudienceCount;
        public byte HasAudience, Echo;
    }

    struct NativeRequestOptions
    {
        public UIntPtr Size;
        public Entity From;
        public double Timeout;
    }

    struct NativeResponse
    {
        public Entity From;
        public ulong Id;
        public CommandStatus Status;
        public NativeString Message;
        public NativeValue Response, Request;
    }

    struct NativeReplyTo
    {
        public ulong First, Second, Third;
    }

    struct NativeRequest
    {
        public Entity Entity;
        public NativeValue Value;
        public NativeIdentity Caller;
        public NativeReplyTo ReplyTo;
    }

    struct NativeClock
    {
        public double TickDuration, PresentTick, ViewTick;
        public ulong NewestTick;
        public double Delay, RoundTrip;
        public ulong Corrections;
        public byte HasJumped;
    }

    struct NativeInterpolationOptions
    {
        public UIntPtr Size;
        public uint WithComponent;
        public byte ImmediateLifetime;
        public double TeleportDistance, MaxExtrapolation, Smoothing;
    }

    unsafe struct NativePredictionOptions
    {
        public UIntPtr Size;
        public NativeType Input;
        public uint* State;
        public UIntPtr StateCount;
        public double Smoothing, SnapDistance, MaxLead;
    }

    enum StepKind
    {
        Input,
        Run,
        Replay
    }

    struct NativeStep
    {
        public StepKind Kind;
        public NativeType InputType;
        public Entity Entity;
        public NativeValue Input;
        public double Dt;
        public NativeArray State;
    }

    struct NativeMissedInput
    {
        public Entity Entity;
        public NativeValue Input;
        public InputFate Fate;
    }

    unsafe struct NativeProperty
    {
        public byte *Name, Text;
        public double Number;
    }

    unsafe struct NativeRange
    {
        public byte* Name;
        public double Least, Most;
    }

    unsafe struct NativeRoomRequest
    {
        public UIntPtr Size;
        public byte *Name, Code, Ticket, Type;
        public NativeArray Where, Within, Properties;
        public CreateRoom Create;
        public uint Seats, PartySize;
        public byte IsPrivate, Spectate;
    }

    struct NativeRoom
    {
        public NativeString Name, Type, Code;
        public NativeArray Properties;
        public uint Seats, Taken, Spectators;
        public byte IsLocked;
    }

    struct NativeRoomReply
    {
        public ulong Id;
        public ErrorCode Status;
        public NativeString Message;
        public NativeArray Rooms;
        public NativeString Ticket;
    }

    struct NativeMark
    {
        public ulong Tick;
        public double Time;
        public NativeString Text;
    }

    struct NativeReplay
    {
        public double Time, Duration, Speed;
        public ulong FirstTick, LastTick;
        public byte IsPaused;
        public NativeArray Marks;
    }
}
