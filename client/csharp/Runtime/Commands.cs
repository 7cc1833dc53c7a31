using System;
using Mayfly.Internal;

namespace Mayfly
{
    /// <summary>An rpc with the option (mayfly.command). Generated code has one for each, in its service's
    /// class.</summary>
    public abstract class Command<TRequest, TResponse>
        where TRequest : struct, IMessage
        where TResponse : struct, IMessage
    {
        internal readonly uint Component, Id;

        internal Command(uint component, uint id)
        {
            Component = component;
            Id = id;
        }
    }

    /// <summary>It goes to whoever has authority over one component of an entity.</summary>
    public sealed class EntityCommand<TRequest, TResponse> : Command<TRequest, TResponse>
        where TRequest : struct, IMessage
        where TResponse : struct, IMessage
    {
        public EntityCommand(uint component, uint id) : base(component, id) {}
    }

    public sealed class ServerCommand<TRequest, TResponse> : Command<TRequest, TResponse>
        where TRequest : struct, IMessage
        where TResponse : struct, IMessage
    {
        public ServerCommand(uint id) : base(0, id) {}
    }

    public struct RequestOptions
    {
        /// <summary>It is handed back with the response.</summary>
        public Entity From;
        /// <summary>5 seconds by default.</summary>
        public TimeSpan? Timeout;
    }

    public struct CommandResponse<TRequest, TResponse> : IItem
        where TRequest : struct, IMessage
        where TResponse : struct, IMessage
    {
        /// <summary>Null if the request had none, or that entity is gone.</summary>
        public Entity From;
        public ulong Id;
        public CommandStatus Status;
        /// <summary>Why it has failed.</summary>
        public string Message;
        /// <summary>It has default values unless Ok.</summary>
        public TResponse Response;
        public TRequest Request;

        public bool Ok => Status == CommandStatus.Success;

        unsafe void IItem.Load(ref ItemSource source)
        {
            NativeResponse item = ((NativeResponse*)source.Items)[source.Index];
            From = item.From;
            Id = item.Id;
            Status = item.Status;
            Message = item.Message.ToString();
            Response = source.Binding.ReadMessage<TResponse>(item.Response);
            Request = source.Binding.ReadMessage<TRequest>(item.Request);
        }
    }

    /// <summary>A command to handle. Keep it to respond in a later frame. Only the first response counts.</summary>
    public unsafe struct CommandRequest<TRequest, TResponse> : IItem
        where TRequest : struct, IMessage
        where TResponse : struct, IMessage
    {
        public Entity Entity;
        public TRequest Value;
        Binding binding;
        NativeType responseType;
        NativeReplyTo replyTo;
        NativeIdentity caller;
        int epoch;

        /// <summary>Read it in the request's own frame.</summary>
        public Identity Caller
        {
            get {
                binding.RequireEpoch(epoch);
                return new Identity(caller);
            }
        }

        public void Respond(TResponse response) => Respond(ref response, false);
        /// <summary>The caller gets it once the server's store has written all changes so far.</summary>
        public void RespondDurably(TResponse response) => Respond(ref response, true);

        /// <summary>Responds with ApplicationError.</summary>
        public void Fail(string message)
        {
            NativeReplyTo to = replyTo;
            using (NativeScope scope = binding.Scope)
                Native.Check(Native.mayfly_fail(binding.Client, &to, scope.Text(message)));
        }

        void Respond(ref TResponse response, bool isDurable)
        {
            NativeReplyTo to = replyTo;
            NativeValue value = binding.NewMessage(responseType, ref response);
            Native.Check(Native.mayfly_respond(binding.Client, &to, value, Native.Flag(isDurable)));
        }

        void IItem.Load(ref ItemSource source)
        {
            NativeRequest item = ((NativeRequest*)source.Items)[source.Index];
            Entity = item.Entity;
            Value = source.Binding.ReadMessage<TRequest>(item.Value);
            binding = source.Binding;
            responseType = source.ResponseType;
            replyTo = item.ReplyTo;
            caller = item.Caller;
            epoch = source.Epoch;
        }
    }
}
