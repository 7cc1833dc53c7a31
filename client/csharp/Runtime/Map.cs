using System;
using System.Collections;
using System.Collections.Generic;

namespace Mayfly
{
    /// <summary>A read-only map in a message. To change one, assign a Dictionary.</summary>
    public readonly struct Map<TKey, TValue> : IReadOnlyDictionary<TKey, TValue>, IEquatable<Map<TKey, TValue>>
    {
        internal readonly Dictionary<TKey, TValue> Entries;

        Map(Dictionary<TKey, TValue> entries)
        {
            Entries = entries;
        }

        /// <summary>It shares the dictionary.</summary>
        public static implicit operator Map<TKey, TValue>(Dictionary<TKey, TValue> entries) => new Map<TKey, TValue>(
            entries);

        Dictionary<TKey, TValue> All => Entries ?? None.Entries;

        public int Count => All.Count;
        public TValue this[TKey key] => All[key];
        public IEnumerable<TKey> Keys => All.Keys;
        public IEnumerable<TValue> Values => All.Values;
        public bool ContainsKey(TKey key) => All.ContainsKey(key);
        public bool TryGetValue(TKey key, out TValue value) => All.TryGetValue(key, out value);

        public Dictionary<TKey, TValue> ToDictionary() => new Dictionary<TKey, TValue>(All);

        public Dictionary<TKey, TValue>.Enumerator GetEnumerator() => All.GetEnumerator();
        IEnumerator<KeyValuePair<TKey, TValue>> IEnumerable<KeyValuePair<TKey, TValue>>.GetEnumerator() =>
            GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        public bool Equals(Map<TKey, TValue> other)
        {
            if (Count != other.Count) return false;
            foreach (KeyValuePair<TKey, TValue> entry in All)
            {
                if (!other.TryGetValue(entry.Key, out TValue value)) return false;
                if (!EqualityComparer<TValue>.Default.Equals(entry.Value, value)) return false;
            }
            return true;
        }

        public override bool Equals(object other) => other is Map<TKey, TValue> && Equals((Map<TKey, TValue>)other);
        public override int GetHashCode() => Count;

        static class None
        {
            public static readonly Dictionary<TKey, TValue> Entries = new Dictionary<TKey, TValue>();
        }
    }
}
