using System;
using System.Collections.Generic;
using Mayfly.Internal;

namespace Mayfly
{
    /// <summary>A client's entities and components. Components are structs: read a copy, and Set() it to
    /// write.</summary>
    public sealed unsafe partial class World
    {
        const int Stale = 0, Alive = 2;

        readonly Binding binding;

        internal World(Binding binding)
        {
            this.binding = binding;
        }

        /// <summary>Every entity that has a T in this view. Removed ones are left out, unless they are still
        /// drawn.</summary>
        public Items<EntityValue<T>> Query<T>(ComponentView view = ComponentView.Latest)
            where T : struct, IComponent
        {
            NativeArray array;
            Native.Check(Native.mayfly_query(binding.Client, binding.IdOf<T>(), view, &array));
            return new Items<EntityValue<T>>(new ItemSource(binding, array, view, ComponentOf<T>.Type.HasBlobs));
        }

        /// <summary>False if the entity lacks a T in this view, or is gone.</summary>
        public bool TryGet<T>(Entity entity, out T value, ComponentView view = ComponentView.Latest)
            where T : struct, IComponent
        {
            NativeValue found = Find<T>(entity, view);
            value = found.Handle != 0 ? binding.ReadComponent<T>(found, entity, view) : default(T);
            return found.Handle != 0;
        }

        public T Get<T>(Entity entity, ComponentView view = ComponentView.Latest)
            where T : struct, IComponent
        {
            return TryGet(entity, out T value, view) ? value : throw Missing<T>(entity);
        }

        public bool Has<T>(Entity entity)
            where T : struct, IComponent
        {
            return Find<T>(entity, ComponentView.Latest).Handle != 0;
        }

        /// <summary>It needs authority. The fields that have changed are sent at the end of the frame.</summary>
        public void Set<T>(Entity entity, T value)
            where T : struct, IComponent
        {
            NativeValue found = Find<T>(entity, ComponentView.Latest);
            if (found.Handle == 0) throw Missing<T>(entity);
            binding.WriteComponent(found, ref value);
        }

        /// <summary>False once the entity has been removed.</summary>
        public bool IsAlive(Entity entity) => StateOf(entity) == Alive;
        /// <summary>Also true while a removed entity can still be read.</summary>
        public bool Exists(Entity entity) => StateOf(entity) != Stale;

        /// <summary>The same on every peer. It is 0 for a predicted spawn, and for an entity that is gone.</summary>
        public EntityId IdOf(Entity entity)
        {
            ulong id = 0;
            if (Exists(entity)) Native.Check(Native.mayfly_get_entity_id(binding.Client, entity, &id));
            return new EntityId { Value = id };
        }

        /// <summary>Null unless this client has a live entity with that id.</summary>
        public Entity EntityWith(EntityId id)
        {
            Entity entity;
            Native.Check(Native.mayfly_find_entity(binding.Client, id.Value, &entity));
            return entity;
        }

        /// <summary>Where an entity is, through its parents. In a step, it uses the predicted values.</summary>
        public bool TryGetPose(Entity entity, out Position position, out Quat rotation)
        {
            var pose = default(NativePose);
            if (Exists(entity)) Native.Check(Native.mayfly_get_pose(binding.Client, entity, &pose));
            position = new Position { X = pose.X, Y = pose.Y, Z = pose.Z };
            rotation = new Quat { X = pose.QuatX, Y = pose.QuatY, Z = pose.QuatZ, W = pose.QuatW };
            return pose.IsKnown != 0;
        }

        /// <summary>It is equal on peers with the same schema, view and values.</summary>
        public ulong Checksum()
        {
            ulong checksum;
            Native.Check(Native.mayfly_get_checksum(binding.Client, &checksum));
            return checksum;
        }

        public Authority AuthorityOver<T>(Entity entity)
            where T : struct, IComponent
        {
            var authority = Authority.NotAuthoritative;
            if (Exists(entity))
                Native.Check(Native.mayfly_get_authority(binding.Client, entity, binding.IdOf<T>(), &authority));
            return authority;
        }

        public bool HasAuthority<T>(Entity entity)
            where T : struct, IComponent
        {
            return AuthorityOver<T>(entity) != Authority.NotAuthoritative;
        }

        /// <summary>While its loss is imminent, keeps authority until ReleaseAuthority() or the server's time
        /// limit.</summary>
        public void DelayHandover<T>(Entity entity)
            where T : struct, IComponent
        {
            Native.Check(Native.mayfly_delay_handover(binding.Client, entity, binding.IdOf<T>(), 1));
        }

        public void ReleaseAuthority<T>(Entity entity)
            where T : struct, IComponent
        {
            Native.Check(Native.mayfly_delay_handover(binding.Client, entity, binding.IdOf<T>(), 0));
        }

        /// <summary>Its writes, events, requests and responses apply together or not at all. A throw undoes
        /// them.</summary>
        public void Atomically(Action changes)
        {
            Native.Check(Native.mayfly_begin_group(binding.Client));
            bool keeps = false;
            try
            {
                changes();
                keeps = true;
            }
            finally
            {
                Native.Check(Native.mayfly_end_group(binding.Client, Native.Flag(keeps)));
            }
        }

        /// <summary>It needs authority over the event's component.</summary>
        /// <param name="entity">The entity that the event is about.</param>
        /// <param name="value">The event.</param>
        /// <param name="audience">Unless it is null, only clients with one of these attributes get the event.</param>
        /// <param name="echo">Whether this client gets it too.</param>
        public void Emit<T>(Entity entity, T value, IReadOnlyList<string> audience = null, bool echo = false)
            where T : struct, IEvent
        {
            var options = new NativeEmitOptions { Size = (UIntPtr)sizeof(NativeEmitOptions), Echo = Native.Flag(echo) };
            NativeValue message = binding.NewMessage(binding.EventIds<T>(), ref value);
            using (NativeScope scope = binding.Scope)
            {
                if (audience != null)
                {
                    options.HasAudience = 1;
                    options.AudienceCount = (UIntPtr)audience.Count;
                    options.Audience = (byte**)scope.Allocate(audience.Count * sizeof(byte*));
                    for (int index = 0; index < audience.Count; ++index)
                        options.Audience[index] = scope.Text(audience[index]);
                }
                Native.Check(Native.mayfly_emit(binding.Client, entity, message, &options));
            }
        }

        NativeValue Find<T>(Entity entity, ComponentView view)
            where T : struct, IComponent
        {
            NativeValue value;
            ErrorCode status = Native.mayfly_get(binding.Client, entity, binding.IdOf<T>(), view, &value);
            if (status != ErrorCode.BadHandle) Native.Check(status);
            return value;
        }

        int StateOf(Entity entity)
        {
            int state;
            Native.Check(Native.mayfly_get_entity_state(binding.Client, entity, &state));
            return state;
        }

        MayflyException Missing<T>(Entity entity)
            where T : struct, IComponent
        {
            if (!Exists(entity))
                return new MayflyException(ErrorCode.BadHandle, "that entity is null, stale or another client's");
            string message = "entity " + IdOf(entity).Value + " has no " + ComponentOf<T>.Type.Name + " in that view";
            return new MayflyException(ErrorCode.NotFound, message);
        }
    }
}
