using System;

namespace Mayfly
{
    /// <summary>A handle to an entity in one World. To name it to another peer, use World.IdOf().</summary>
    public readonly struct Entity : IEquatable<Entity>
    {
        readonly ulong handle;

        internal Entity(ulong handle)
        {
            this.handle = handle;
        }

        public bool IsNull => handle == 0;
        /// <summary>A small number that no other existing entity has, for indexing the game's own arrays.</summary>
        public int Index => (int)(handle & int.MaxValue);

        public bool Equals(Entity other) => handle == other.handle;
        public override bool Equals(object other) => other is Entity && Equals((Entity)other);
        public override int GetHashCode() => handle.GetHashCode();
        public override string ToString() => IsNull ? "null entity" : "entity at " + Index;
        public static bool operator ==(Entity left, Entity right) => left.handle == right.handle;
        public static bool operator !=(Entity left, Entity right) => left.handle != right.handle;
    }
}
