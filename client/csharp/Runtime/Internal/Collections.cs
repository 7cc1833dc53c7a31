using System.Collections.Generic;

namespace Mayfly.Internal
{
    /// <summary>Lets generated code reach the storage of lists and maps.</summary>
    public static class Collections
    {
        public static T[] Unwrap<T>(Repeated<T> list) => list.Items;
        public static Dictionary<TKey, TValue> Unwrap<TKey, TValue>(Map<TKey, TValue> map) => map.Entries;

        public static void Put<TKey, TValue>(ref Dictionary<TKey, TValue> map, TKey key, TValue value)
        {
            if (map == null) map = new Dictionary<TKey, TValue>();
            map[key] = value;
        }
    }

    /// <summary>Collects a list's items as they are read. It allocates nothing for a list that has none.</summary>
    public struct ListBuilder<T>
    {
        List<T> items;

        public void Add(T item)
        {
            if (items == null) items = new List<T>();
            items.Add(item);
        }

        public void AppendTo(ref T[] array)
        {
            if (items == null) return;
            if (array != null) items.InsertRange(0, array);
            array = items.ToArray();
        }
    }
}
