using System;
using System.Runtime.InteropServices;

namespace Mayfly.Internal
{
    /// <summary>Owns a native client, and converts between its values and structs.</summary>
    sealed unsafe class Binding
    {
        /// <summary>The strings, lists and maps that one entity's component last had, and their bytes.</summary>
        struct Blobs<T>
        {
            public byte[] Bytes;
            public T Value;
        }

        readonly ProtoWriter writer = new ProtoWriter();
        NativeClient client;
        byte[] buffer = new byte[256];
        /// <summary>Of ulong, so that it is aligned.</summary>
        ulong[] scalars = new ulong[0];
        /// <summary>By a type's index. Null until the type has been checked; then an array of Blobs for each
        /// view.</summary>
        object[][] types = new object[0][];

        public Binding(NativeClient client)
        {
            this.client = client;
        }

        // It also runs when an editor unloads a game that has not disposed of its client.
        ~Binding()
        {
            Native.mayfly_destroy(client);
        }

        public NativeClient Client =>
            client.Handle != 0 ? client : throw new ObjectDisposedException(nameof(Mayfly.Client));
        public bool IsDestroyed => client.Handle == 0;
        /// <summary>For one call at a time. Reusing it saves garbage.</summary>
        public readonly NativeScope Scope = new NativeScope();
        /// <summary>Changes whenever the native library frees the arrays that it has returned.</summary>
        public int Epoch;

        public void Destroy()
        {
            Native.Check(Native.mayfly_destroy(client));
            client = default(NativeClient);
            ++Epoch;
            GC.SuppressFinalize(this);
        }

        public void RequireEpoch(int epoch)
        {
            if (epoch != Epoch)
                throw new InvalidOperationException("This was kept past its frame: ask the world again.");
        }

        public uint IdOf<T>()
            where T : struct, IComponent
        {
            return Checked(ComponentOf<T>.Type).Component;
        }

        public NativeType EventIds<T>()
            where T : struct, IEvent
        {
            return Checked(EventOf<T>.Type);
        }

        public T ReadMessage<T>(NativeValue value)
            where T : struct, IMessage
        {
            NativeString bytes = BlobsOf(value);
            int size = checked((int)bytes.Size);
            if (size > buffer.Length) buffer = new byte[Math.Max(size, 2 * buffer.Length)];
            Marshal.Copy((IntPtr)bytes.Data, buffer, 0, size);
            return Message.Decode<T>(buffer, size);
        }

        public T ReadComponent<T>(NativeValue value, Entity entity, ComponentView view)
            where T : struct, IComponent
        {
            T result = ComponentOf<T>.Type.HasBlobs ? ReadBlobs<T>(value, entity, view) : default(T);
            result.ReadScalars(new Scalars(value.Scalars));
            GC.KeepAlive(this);
            return result;
        }

        /// <summary>Allocates only if a string, list or map has changed since the last read of that view.</summary>
        public T ReadBlobs<T>(NativeValue value, Entity entity, ComponentView view)
            where T : struct, IComponent
        {
            NativeString bytes = BlobsOf(value);
            int index = entity.Index;
            int size = checked((int)bytes.Size);
            if (size == 0) return default(T);
            ref object slot = ref types[ComponentOf<T>.Type.Index][view == ComponentView.Owned ? 0 : (int)view];
            var cache = (Blobs<T>[])slot;
            if (cache == null || index >= cache.Length)
            {
                Array.Resize(ref cache, 2 * index + 1);
                slot = cache;
            }
            ref Blobs<T> last = ref cache[index];
            bool isSame = last.Bytes != null && last.Bytes.Length == size;
            for (int at = 0; isSame && at < size; ++at) isSame = last.Bytes[at] == bytes.Data[at];
            if (isSame) return last.Value;
            var copy = new byte[size];
            Marshal.Copy((IntPtr)bytes.Data, copy, 0, size);
            last = new Blobs<T> { Value = Message.Decode<T>(copy), Bytes = copy };
            return last.Value;
        }

        public void WriteMessage<T>(NativeValue value, ref T message)
            where T : struct, IMessage
        {
            writer.Encode(ref message);
            fixed(byte* bytes = writer.Bytes)
                Native.Check(Native.mayfly_set_protobuf(Client, value, bytes, (UIntPtr)writer.Size));
        }

        public void WriteComponent<T>(NativeValue value, ref T component)
            where T : struct, IComponent
        {
            ComponentType type = ComponentOf<T>.Type;
            if (type.HasBlobs)
            {
                WriteMessage(value, ref component);
                return;
            }
            fixed(ulong* start = ScalarsFor(type))
            {
                component.WriteScalars(new Scalars((byte*)start));
                Native.Check(Native.mayfly_set_scalars(Client, value, start, (UIntPtr)type.ScalarSize));
            }
        }

        public NativeValue NewValue(NativeType type)
        {
            NativeValue value;
            Native.Check(Native.mayfly_new_value(Client, type, &value));
            return value;
        }

        public NativeValue NewMessage<T>(NativeType type, ref T message)
            where T : struct, IMessage
        {
            NativeValue value = NewValue(type);
            WriteMessage(value, ref message);
            return value;
        }

        NativeType Checked(NamedType type)
        {
            if (type.Index >= types.Length || types[type.Index] == null) Check(type);
            return type.Ids;
        }

        /// <summary>A struct from another schema would read past the end of a value.</summary>
        void Check(NamedType type)
        {
            NativeType found;
            using (var scope = new NativeScope())
                Native.Check(Native.mayfly_find_type(Client, scope.Text(type.Name), &found));
            if (!found.Is(type.Ids))
                throw new MayflyException(
                    ErrorCode.SchemaMismatch, type.Name + " has another id in the client's schema");
            if (type is ComponentType component)
            {
                fixed(ulong* start = ScalarsFor(component)) Native.Check(
                    Native.mayfly_set_scalars(Client, NewValue(found), start, (UIntPtr)component.ScalarSize));
            }
            if (type.Index >= types.Length) Array.Resize(ref types, 2 * type.Index + 1);
            types[type.Index] = new object[(int)ComponentView.Predicted + 1];
        }

        ulong[] ScalarsFor(ComponentType type)
        {
            if (8 * scalars.Length <= type.ScalarSize) scalars = new ulong[type.ScalarSize / 8 + 1];
            return scalars;
        }

        NativeString BlobsOf(NativeValue value)
        {
            NativeString bytes;
            Native.Check(Native.mayfly_get_blobs(Client, value, &bytes));
            return bytes;
        }
    }
}
