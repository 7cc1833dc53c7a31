using System;
using Mayfly.Internal;

// The items of a frame's lists.
namespace Mayfly
{
    public struct AddedEntity : IItem
    {
        public Entity Entity;

        unsafe void IItem.Load(ref ItemSource source) => Entity = ((Entity*)source.Items)[source.Index];
    }

    /// <summary>The entity can still be read in this frame.</summary>
    public struct RemovedEntity : IItem
    {
        public Entity Entity;
        public RemovalReason Reason;

        unsafe void IItem.Load(ref ItemSource source)
        {
            NativeEntityCode item = ((NativeEntityCode*)source.Items)[source.Index];
            Entity = item.Entity;
            Reason = (RemovalReason)item.Code;
        }
    }

    public struct EntityValue<T> : IItem
        where T : struct, IComponent
    {
        public Entity Entity;
        public T Value;

        public void Deconstruct(out Entity entity, out T value)
        {
            entity = Entity;
            value = Value;
        }

        unsafe void IItem.Load(ref ItemSource source)
        {
            NativeComponent* item = (NativeComponent*)source.Items + source.Index;
            Entity = item->Entity;
            if (source.HasBlobs) Value = source.Binding.ReadBlobs<T>(item->Value, Entity, source.View);
            Value.ReadScalars(new Scalars(item->Value.Scalars));
        }
    }

    /// <summary>Another peer's change to a component, in one tick.</summary>
    public struct Update<T> : IItem
        where T : struct, IComponent
    {
        public Entity Entity;
        /// <summary>It has every number as of that tick, and only the strings, lists and optionals that have
        /// changed.</summary>
        public T Value;
        public ulong Tick;
        ulong changed;
        // For the fields after the 64th. They are handles, since a struct with a reference is slow to copy.
        NativeClient client;
        ulong handle;

        /// <param name="fieldNumber">As in Health.FieldNumbers.Current.</param>
        public unsafe bool HasChanged(int fieldNumber)
        {
            int index = Array.BinarySearch(ComponentOf<T>.Type.FieldNumbers, fieldNumber);
            if (index < 0) throw new ArgumentException(ComponentOf<T>.Type.Name + " has no field " + fieldNumber + ".");
            if (index < 64) return (changed >> index & 1) != 0;
            byte result;
            Native.Check(
                Native.mayfly_has_changed(client, new NativeValue { Handle = handle }, (uint)fieldNumber, &result));
            return result != 0;
        }

        unsafe void IItem.Load(ref ItemSource source)
        {
            NativeUpdate* item = (NativeUpdate*)source.Items + source.Index;
            Entity = item->Entity;
            Tick = item->Tick;
            changed = *item->Changed;
            handle = item->Value.Handle;
            client = source.Client;
            if (source.HasBlobs) Value = source.Binding.ReadMessage<T>(item->Value);
            Value.ReadScalars(new Scalars(item->Value.Scalars));
        }
    }

    public struct Event<T> : IItem
        where T : struct, IEvent
    {
        public Entity Entity;
        public T Value;
        public ulong Tick;

        unsafe void IItem.Load(ref ItemSource source)
        {
            NativeEvent item = ((NativeEvent*)source.Items)[source.Index];
            Entity = item.Entity;
            Tick = item.Tick;
            Value = source.Binding.ReadMessage<T>(item.Value);
        }
    }

    public struct AuthorityChange : IItem
    {
        public Entity Entity;
        public Authority Authority;

        unsafe void IItem.Load(ref ItemSource source)
        {
            NativeEntityCode item = ((NativeEntityCode*)source.Items)[source.Index];
            Entity = item.Entity;
            Authority = (Authority)item.Code;
        }
    }

    /// <summary>An input that did not take effect as this client showed it.</summary>
    public struct MissedInput<T> : IItem
        where T : struct, IEvent
    {
        public Entity Entity;
        public T Input;
        public InputFate Fate;

        unsafe void IItem.Load(ref ItemSource source)
        {
            NativeMissedInput item = ((NativeMissedInput*)source.Items)[source.Index];
            Entity = item.Entity;
            Fate = item.Fate;
            Input = source.Binding.ReadMessage<T>(item.Input);
        }
    }
}
