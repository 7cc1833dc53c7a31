using System;
using System.Collections;
using System.Collections.Generic;
using Mayfly.Internal;

namespace Mayfly
{
    /// <summary>
    /// A view of an array in the native library. It allocates nothing in a foreach, and throws if it is used after the
    /// next BeginFrame() or EndFrame(). The items that it gives are copies, which can be kept.
    /// </summary>
    public readonly struct Items<T> : IReadOnlyList<T>
        where T : struct, IItem
    {
        readonly ItemSource source;

        internal Items(ItemSource source)
        {
            this.source = source;
        }

        public int Count => source.Count;

        public T this[int index]
        {
            get
            {
                if ((uint)index >= (uint)Count) throw new ArgumentOutOfRangeException(nameof(index));
                return new Enumerator(source, index).Current;
            }
        }

        public Enumerator GetEnumerator() => new Enumerator(source, -1);
        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        public struct Enumerator : IEnumerator<T>
        {
            ItemSource source;

            internal Enumerator(ItemSource source, int index)
            {
                this.source = source;
                this.source.Index = index;
            }

            public T Current
            {
                get {
                    if ((uint)source.Index >= (uint)source.Count || source.Epoch != source.Binding.Epoch)
                        source.Refuse();
                    var item = default(T);
                    item.Load(ref source);
                    return item;
                }
            }

            object IEnumerator.Current => Current;
            public bool MoveNext() => ++source.Index < source.Count;
            public void Reset() => source.Index = -1;
            public void Dispose() {}
        }
    }
}

namespace Mayfly.Internal
{
    /// <summary>A struct that Items can fill in from a native array.</summary>
    public interface IItem
    {
        void Load(ref ItemSource source);
    }

    public unsafe struct ItemSource
    {
        internal Binding Binding;
        internal void* Items;
        internal int Count, Index, Epoch;
        internal ComponentView View;
        internal NativeType ResponseType;
        internal NativeClient Client;
        internal bool HasBlobs;

        internal ItemSource(
            Binding binding, NativeArray array, ComponentView view = ComponentView.Latest, bool hasBlobs = false)
        {
            Binding = binding;
            Client = binding.Client;
            HasBlobs = hasBlobs;
            Items = array.Items;
            Count = array.Count;
            Index = 0;
            Epoch = binding.Epoch;
            View = view;
            ResponseType = default(NativeType);
        }

        internal void Refuse()
        {
            Binding.RequireEpoch(Epoch);
            throw new InvalidOperationException("There is no current item.");
        }
    }
}
