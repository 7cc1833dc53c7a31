using System.Threading;

namespace Mayfly.Internal
{
    /// <summary>What generated code says of a component or an event.</summary>
    public abstract class NamedType
    {
        static int count;

        internal readonly string Name;
        internal readonly NativeType Ids;
        /// <summary>A small number of its own, by which a world finds what it keeps for the type.</summary>
        internal readonly int Index = Interlocked.Increment(ref count) - 1;

        internal NamedType(string name, NativeType ids)
        {
            Name = name;
            Ids = ids;
        }
    }

    public sealed class ComponentType : NamedType
    {
        internal readonly int ScalarSize;
        internal readonly bool HasBlobs;
        internal readonly int[] FieldNumbers;

        public ComponentType(string name, uint id, int scalarSize, bool hasBlobs, int[] fieldNumbers)
            : base(name, new NativeType(Role.Component, id, 0))
        {
            ScalarSize = scalarSize;
            HasBlobs = hasBlobs;
            FieldNumbers = fieldNumbers;
        }
    }

    public sealed class EventType : NamedType
    {
        public EventType(string name, uint component, uint id) : base(name, new NativeType(Role.Event, component, id))
        {
        }
    }

    static class ComponentOf<T>
        where T : struct, IComponent
    {
        public static readonly ComponentType Type = default(T).Describe();
    }

    static class EventOf<T>
        where T : struct, IEvent
    {
        public static readonly EventType Type = default(T).Describe();
    }
}
