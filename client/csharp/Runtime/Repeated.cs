using System;
using System.Collections;
using System.Collections.Generic;

namespace Mayfly
{
    /// <summary>A read-only list in a message. To change one, assign an array or a List.</summary>
    public readonly struct Repeated<T> : IReadOnlyList<T>, IEquatable<Repeated<T>>
    {
        internal readonly T[] Items;

        Repeated(T[] items)
        {
            Items = items;
        }

        /// <summary>It shares the array.</summary>
        public static implicit operator Repeated<T>(T[] items) => new Repeated<T>(items);
        public static implicit operator Repeated<T>(List<T> items) => new Repeated<T>(items?.ToArray());

        public int Count => Items != null ? Items.Length : 0;
        public T this[int index] => (Items ?? Array.Empty<T>())[index];
        /// <summary>In a rule or a query, a list that is not set matches everything, and an empty one
        /// nothing.</summary>
        public bool IsSet => Items != null;

        public T[] ToArray() => Items != null ? (T[])Items.Clone() : Array.Empty<T>();

        public Enumerator GetEnumerator() => new Enumerator(this);
        IEnumerator<T> IEnumerable<T>.GetEnumerator() => ((IEnumerable<T>)(Items ?? Array.Empty<T>())).GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => ((IEnumerable<T>)this).GetEnumerator();

        public bool Equals(Repeated<T> other)
        {
            bool isSame = Count == other.Count;
            for (int index = 0; isSame && index < Count; ++index)
                isSame = EqualityComparer<T>.Default.Equals(Items[index], other.Items[index]);
            return isSame;
        }

        public override bool Equals(object other) => other is Repeated<T> && Equals((Repeated<T>)other);
        public override int GetHashCode() => Count;
        public override string ToString() => "[" + string.Join(", ", this) + "]";

        public struct Enumerator
        {
            readonly T[] items;
            int index;

            internal Enumerator(Repeated<T> list)
            {
                items = list.Items;
                index = -1;
            }

            public T Current => items[index];
            public bool MoveNext() => items != null && ++index < items.Length;
        }
    }
}
