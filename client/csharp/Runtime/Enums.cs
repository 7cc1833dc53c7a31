// Each has the numbers of the constants in mayfly.h, and the meanings of the C++ enum of the same name.
namespace Mayfly
{
    public enum ClientState
    {
        Disconnected,
        Connecting,
        Connected,
        Reconnecting
    }

    public enum DisconnectReason
    {
        LinkLost,
        ClientLeft,
        ServerShutDown,
        ConnectFailed,
        TimedOut,
        Refused,
        VersionMismatch,
        SchemaMismatch,
        ProtocolError,
        LimitExceeded,
        Replaced,
        ReplayEnded,
        Kicked,
        SessionLost,
        ServerFull,
        Overloaded,
        NoSuchRoom,
        RoomFailed,
        Unavailable,
    }

    public enum Authority
    {
        NotAuthoritative,
        Authoritative,
        LossImminent
    }

    public enum RemovalReason
    {
        Deleted,
        OutOfView,
        Disconnected,
        Unloaded,
        Mispredicted,
        InputDropped
    }

    /// <summary>After Timeout, AuthorityLost, InternalError and Disconnected, the handler may or may not have
    /// run.</summary>
    public enum CommandStatus
    {
        Success,
        Timeout,
        NotFound,
        AuthorityLost,
        PermissionDenied,
        ApplicationError,
        InternalError,
        Overloaded,
        Disconnected,
    }

    public enum InputFate
    {
        Late,
        Dropped
    }

    public enum CreateRoom
    {
        Never,
        IfNone,
        Always
    }

    public enum LogLevel
    {
        Info = 2,
        Warning,
        Error
    }

    public enum ComponentView
    {
        /// <summary>The component itself: the server's latest value, or this client's.</summary>
        Latest,
        /// <summary>The same, but only where this client has authority.</summary>
        Owned,
        /// <summary>What to draw, after Client.Interpolate().</summary>
        Interpolated,
        /// <summary>The value after every input so far, after Client.Predict().</summary>
        Predicted,
    }
}
