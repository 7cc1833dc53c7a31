using System;

namespace Mayfly
{
    public enum ErrorCode
    {
        None,
        InvalidArgument,
        AddressUnavailable,
        ConnectFailed,
        ConnectionLost,
        InvalidSchema,
        SchemaMismatch,
        Malformed,
        PermissionDenied,
        LimitExceeded,
        FileFailed,
        Stopped = 12,
        NotFound,
        Unavailable,
        /// <summary>The entity is null, stale, or another client's.</summary>
        BadHandle = 100,
        /// <summary>The call is not allowed now.</summary>
        Usage,
        NoAuthority,
        OutOfMemory,
        Internal,
    }

    /// <summary>A call has failed, and has changed nothing.</summary>
    public sealed class MayflyException : Exception
    {
        public MayflyException(ErrorCode code, string message) : base(message)
        {
            Code = code;
        }

        public ErrorCode Code { get; }
    }
}
