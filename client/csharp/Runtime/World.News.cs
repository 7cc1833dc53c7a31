using Mayfly.Internal;

namespace Mayfly
{
    // What has happened since the last frame. Each list is empty between frames. An entity's items are adjacent, and
    // oldest first.
    public sealed unsafe partial class World
    {
        public Items<AddedEntity> AddedEntities()
        {
            NativeArray array;
            return ListOf<AddedEntity>(Native.mayfly_added_entities(binding.Client, &array), &array);
        }

        public Items<RemovedEntity> RemovedEntities()
        {
            NativeArray array;
            return ListOf<RemovedEntity>(Native.mayfly_removed_entities(binding.Client, &array), &array);
        }

        public Items<EntityValue<T>> AddedComponents<T>()
            where T : struct, IComponent
        {
            NativeArray array;
            ErrorCode status = Native.mayfly_added_components(binding.Client, binding.IdOf<T>(), &array);
            return ListOf<EntityValue<T>>(status, &array, ComponentOf<T>.Type.HasBlobs);
        }

        /// <summary>With their last values. Handle removals before additions.</summary>
        public Items<EntityValue<T>> RemovedComponents<T>()
            where T : struct, IComponent
        {
            NativeArray array;
            ErrorCode status = Native.mayfly_removed_components(binding.Client, binding.IdOf<T>(), &array);
            return ListOf<EntityValue<T>>(status, &array, ComponentOf<T>.Type.HasBlobs);
        }

        /// <summary>One for each tick in which another peer has changed a T.</summary>
        public Items<Update<T>> ReceivedUpdates<T>()
            where T : struct, IComponent
        {
            NativeArray array;
            ErrorCode status = Native.mayfly_received_updates(binding.Client, binding.IdOf<T>(), &array);
            return ListOf<Update<T>>(status, &array, ComponentOf<T>.Type.HasBlobs);
        }

        /// <summary>Turns off ReceivedUpdates of T, for a game that reads only its value.</summary>
        public void PollOnly<T>()
            where T : struct, IComponent
        {
            Native.Check(Native.mayfly_poll_only(binding.Client, binding.IdOf<T>()));
        }

        public Items<AuthorityChange> AuthorityChanges<T>()
            where T : struct, IComponent
        {
            NativeArray array;
            return ListOf<AuthorityChange>(
                Native.mayfly_changed_authority(binding.Client, binding.IdOf<T>(), &array), &array);
        }

        public Items<Event<T>> ReceivedEvents<T>()
            where T : struct, IEvent
        {
            NativeType type = binding.EventIds<T>();
            NativeArray array;
            return ListOf<Event<T>>(
                Native.mayfly_received_events(binding.Client, type.Component, type.Id, &array), &array);
        }

        /// <summary>The events whose tick the view reaches in this frame, after Client.DelayEvents().</summary>
        public Items<Event<T>> DueEvents<T>()
            where T : struct, IEvent
        {
            NativeType type = binding.EventIds<T>();
            NativeArray array;
            return ListOf<Event<T>>(Native.mayfly_due_events(binding.Client, type.Component, type.Id, &array), &array);
        }

        public Items<MissedInput<T>> MissedInputs<T>()
            where T : struct, IEvent
        {
            NativeType type = binding.EventIds<T>();
            NativeArray array;
            return ListOf<MissedInput<T>>(
                Native.mayfly_missed_inputs(binding.Client, type.Component, type.Id, &array), &array);
        }

        Items<T> ListOf<T>(ErrorCode status, NativeArray* array, bool hasBlobs = false)
            where T : struct, IItem
        {
            Native.Check(status);
            return new Items<T>(new ItemSource(binding, *array, ComponentView.Latest, hasBlobs));
        }
    }
}
