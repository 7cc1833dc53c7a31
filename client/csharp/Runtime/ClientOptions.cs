using System;
using System.Text;
using Mayfly.Internal;

namespace Mayfly
{
    /// <summary>Simulates a bad network, in both directions.</summary>
    public struct LinkConditions
    {
        public TimeSpan Delay, Jitter, StallEvery, StallLength, CutEvery;
        public ulong BytesPerSecond, Seed;
        public double DatagramLoss;
    }

    /// <summary>The members mean what those of the C++ ClientOptions do. Null picks the default.</summary>
    public sealed class ClientOptions
    {
        /// <summary>A URL, a comma-separated list of URLs to try in order, or replay://FILE.</summary>
        public string Url = "tcp://127.0.0.1:7777";
        /// <summary>Up to 60 KiB for the server's authenticator and systems.</summary>
        public byte[] JoinPayload;
        /// <summary>Sets JoinPayload to a text, such as the player's name.</summary>
        public string JoinText
        {
            set => JoinPayload = value != null ? Encoding.UTF8.GetBytes(value) : null;
        }

        public string Token, AuthorityFile, Fingerprint, ServerName;
        public bool AllowInsecure;
        public TimeSpan? Timeout, ReconnectFor;
        public ulong? MaxMessageBytes, MaxUnreadBytes, MaxUnacknowledgedBytes, MaxListEntries, MaxWorldBytes;

        public string CaptureFile, BuildId, ReplayAs;
        public TimeSpan CaptureKeepLast;
        public bool CaptureJoinPayload;
        public LinkConditions LinkConditions;
        /// <summary>BeginFrame() calls it for each line of the log. Without it, the log goes to standard
        /// error.</summary>
        public Action<LogLevel, string> Log;

        internal unsafe NativeClient Create(Schema schema)
        {
            var link = new NativeLinkConditions {
                Size = (UIntPtr)sizeof(NativeLinkConditions),
                Delay = Native.Seconds(LinkConditions.Delay),
                Jitter = Native.Seconds(LinkConditions.Jitter),
                BytesPerSecond = LinkConditions.BytesPerSecond,
                StallEvery = Native.Seconds(LinkConditions.StallEvery),
                StallLength = Native.Seconds(LinkConditions.StallLength),
                CutEvery = Native.Seconds(LinkConditions.CutEvery),
                Seed = LinkConditions.Seed,
                DatagramLoss = LinkConditions.DatagramLoss,
            };
            using (var scope = new NativeScope())
            {
                var options = new NativeClientOptions {
                    Size = (UIntPtr)sizeof(NativeClientOptions),
                    Url = scope.Text(Url),
                    JoinPayload = scope.Bytes(JoinPayload),
                    Schema = scope.Bytes(schema.Descriptors),
                    Token = scope.Text(Token),
                    AuthorityFile = scope.Text(AuthorityFile),
                    Fingerprint = scope.Text(Fingerprint),
                    ServerName = scope.Text(ServerName),
                    AllowInsecure = Native.Flag(AllowInsecure),
                    Quiet = Native.Flag(Log != null),
                    Timeout = Native.Seconds(Timeout),
                    ReconnectFor = Native.Seconds(ReconnectFor),
                    MaxMessageBytes = (UIntPtr)(MaxMessageBytes ?? 0),
                    MaxUnreadBytes = (UIntPtr)(MaxUnreadBytes ?? 0),
                    MaxUnacknowledgedBytes = (UIntPtr)(MaxUnacknowledgedBytes ?? 0),
                    MaxListEntries = (UIntPtr)(MaxListEntries ?? 0),
                    MaxWorldBytes = (UIntPtr)(MaxWorldBytes ?? 0),
                    CaptureFile = scope.Text(CaptureFile),
                    CaptureKeepLast = Native.Seconds(CaptureKeepLast),
                    BuildId = scope.Text(BuildId),
                    CaptureJoinPayload = Native.Flag(CaptureJoinPayload),
                    ReplayAs = scope.Text(ReplayAs),
                    LinkConditions = &link,
                };
                NativeClient client;
                Native.Check(Native.mayfly_create(&options, &client));
                return client;
            }
        }
    }
}
