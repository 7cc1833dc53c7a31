using System;
using System.Collections.Generic;
using Mayfly.Internal;

namespace Mayfly
{
    public sealed unsafe partial class World
    {
        interface IAwaitedCommand
        {
            /// <summary>Adds an action that completes each request whose response is in this frame.</summary>
            void Collect(World world, Queue<Action> completions);
            /// <summary>The same for every request, with Disconnected.</summary>
            void Abandon(Queue<Action> completions);
        }

        /// <summary>By the command.</summary>
        readonly Dictionary<object, IAwaitedCommand> awaited = new Dictionary<object, IAwaitedCommand>();

        /// <summary>Sends a request, and returns its id. Its one response comes in ReceivedResponses().</summary>
        public ulong Send<TRequest, TResponse>(EntityCommand<TRequest, TResponse> command, EntityId target,
            TRequest request, RequestOptions options = default(RequestOptions))
            where TRequest : struct, IMessage
            where TResponse : struct, IMessage
        {
            return Send(command, target.Value, ref request, options);
        }

        /// <summary>The same, for an entity that this client has.</summary>
        public ulong Send<TRequest, TResponse>(EntityCommand<TRequest, TResponse> command, Entity target,
            TRequest request, RequestOptions options = default(RequestOptions))
            where TRequest : struct, IMessage
            where TResponse : struct, IMessage
        {
            return Send(command, IdOf(target).Value, ref request, options);
        }

        public ulong Send<TRequest, TResponse>(ServerCommand<TRequest, TResponse> command, TRequest request,
            RequestOptions options = default(RequestOptions))
            where TRequest : struct, IMessage
            where TResponse : struct, IMessage
        {
            return Send(command, 0, ref request, options);
        }

        /// <summary>Like Send(), but the response can be awaited. A failure is in its Status, and does not
        /// throw.</summary>
        public Pending<CommandResponse<TRequest, TResponse>> Request<TRequest, TResponse>(
            EntityCommand<TRequest, TResponse> command, EntityId target, TRequest request,
            RequestOptions options = default(RequestOptions))
            where TRequest : struct, IMessage
            where TResponse : struct, IMessage
        {
            return Await(command, Send(command, target, request, options), request);
        }

        public Pending<CommandResponse<TRequest, TResponse>> Request<TRequest, TResponse>(
            EntityCommand<TRequest, TResponse> command, Entity target, TRequest request,
            RequestOptions options = default(RequestOptions))
            where TRequest : struct, IMessage
            where TResponse : struct, IMessage
        {
            return Await(command, Send(command, target, request, options), request);
        }

        public Pending<CommandResponse<TRequest, TResponse>> Request<TRequest, TResponse>(
            ServerCommand<TRequest, TResponse> command, TRequest request,
            RequestOptions options = default(RequestOptions))
            where TRequest : struct, IMessage
            where TResponse : struct, IMessage
        {
            return Await(command, Send(command, request, options), request);
        }

        public Items<CommandResponse<TRequest, TResponse>> ReceivedResponses<TRequest, TResponse>(
            Command<TRequest, TResponse> command)
            where TRequest : struct, IMessage
            where TResponse : struct, IMessage
        {
            NativeArray array;
            ErrorCode status = Native.mayfly_received_responses(binding.Client, command.Component, command.Id, &array);
            return ListOf<CommandResponse<TRequest, TResponse>>(status, &array);
        }

        /// <summary>The requests to the entities over whose component this client has authority.</summary>
        public Items<CommandRequest<TRequest, TResponse>> ReceivedRequests<TRequest, TResponse>(
            EntityCommand<TRequest, TResponse> command)
            where TRequest : struct, IMessage
            where TResponse : struct, IMessage
        {
            NativeArray array;
            Native.Check(Native.mayfly_received_requests(binding.Client, command.Component, command.Id, &array));
            return new Items<CommandRequest<TRequest, TResponse>>(new ItemSource(binding, array) {
                ResponseType = new NativeType(Role.Response, command.Component, command.Id),
            });
        }

        internal void CollectResponses(Queue<Action> completions)
        {
            foreach (KeyValuePair<object, IAwaitedCommand> entry in awaited) entry.Value.Collect(this, completions);
        }

        internal void AbandonRequests(Queue<Action> completions)
        {
            foreach (KeyValuePair<object, IAwaitedCommand> entry in awaited) entry.Value.Abandon(completions);
        }

        ulong Send<TRequest, TResponse>(
            Command<TRequest, TResponse> command, ulong target, ref TRequest request, RequestOptions options)
            where TRequest : struct, IMessage
            where TResponse : struct, IMessage
        {
            var settings = new NativeRequestOptions {
                Size = (UIntPtr)sizeof(NativeRequestOptions),
                From = options.From,
                Timeout = Native.Seconds(options.Timeout),
            };
            NativeValue value =
                binding.NewMessage(new NativeType(Role.Request, command.Component, command.Id), ref request);
            ulong id;
            Native.Check(Native.mayfly_send_request(binding.Client, target, value, &settings, &id));
            return id;
        }

        Pending<CommandResponse<TRequest, TResponse>> Await<TRequest, TResponse>(
            Command<TRequest, TResponse> command, ulong id, TRequest request)
            where TRequest : struct, IMessage
            where TResponse : struct, IMessage
        {
            if (!awaited.TryGetValue(command, out IAwaitedCommand requests))
                awaited[command] = requests = new AwaitedCommand<TRequest, TResponse>(command);
            return ((AwaitedCommand<TRequest, TResponse>)requests).Add(id, request);
        }

        sealed class AwaitedCommand<TRequest, TResponse> : IAwaitedCommand
            where TRequest : struct, IMessage
            where TResponse : struct, IMessage
        {
            sealed class Waiting
            {
                public readonly Pending<CommandResponse<TRequest, TResponse>> Pending =
                    new Pending<CommandResponse<TRequest, TResponse>>();
                public CommandResponse<TRequest, TResponse> Outcome;

                public void Complete() => Pending.Complete(Outcome);
            }

            readonly Command<TRequest, TResponse> command;
            readonly Dictionary<ulong, Waiting> waiting = new Dictionary<ulong, Waiting>();
            /// <summary>Those whose id has been used again, which happens when a replay seeks back.</summary>
            readonly List<Action> replaced = new List<Action>();

            public AwaitedCommand(Command<TRequest, TResponse> command)
            {
                this.command = command;
            }

            public Pending<CommandResponse<TRequest, TResponse>> Add(ulong id, TRequest request)
            {
                if (waiting.TryGetValue(id, out Waiting earlier)) replaced.Add(earlier.Complete);
                var abandoned = new CommandResponse<TRequest, TResponse> {
                    Id = id,
                    Status = CommandStatus.Disconnected,
                    Message = "this client is not connected",
                    Request = request,
                };
                return (waiting[id] = new Waiting { Outcome = abandoned }).Pending;
            }

            public void Collect(World world, Queue<Action> completions)
            {
                if (waiting.Count == 0) return;
                TakeReplaced(completions);
                foreach (CommandResponse<TRequest, TResponse> response in world.ReceivedResponses(command))
                {
                    if (!waiting.TryGetValue(response.Id, out Waiting request)) continue;
                    waiting.Remove(response.Id);
                    request.Outcome = response;
                    completions.Enqueue(request.Complete);
                }
            }

            public void Abandon(Queue<Action> completions)
            {
                TakeReplaced(completions);
                foreach (Waiting request in waiting.Values) completions.Enqueue(request.Complete);
                waiting.Clear();
            }

            void TakeReplaced(Queue<Action> completions)
            {
                foreach (Action completion in replaced) completions.Enqueue(completion);
                replaced.Clear();
            }
        }
    }
}
