using System;
using System.Text;

namespace Mayfly.Internal
{
    /// <summary>Writes Protobuf's wire format into a buffer that it reuses, for generated code.</summary>
    public sealed class ProtoWriter
    {
        byte[] bytes = new byte[256];
        int depth;

        internal ProtoWriter() {}

        internal byte[] Bytes => bytes;
        internal int Size { get; private set; }

        internal void Encode<T>(ref T message)
            where T : struct, IMessage
        {
            Size = depth = 0;
            message.Write(this);
        }

        // Whether a value differs from its default, as -0 does.
        public static bool IsSet(bool value) => value;
        public static bool IsSet(long value) => value != 0;
        public static bool IsSet(ulong value) => value != 0;
        public static bool IsSet(double value) => BitConverter.DoubleToInt64Bits(value) != 0;
        public static bool IsSet(string value) => value.Length != 0;
        public static bool IsSet(Repeated<byte> value) => value.Count != 0;

        public void WriteUInt64(ulong value)
        {
            Reserve(10);
            for (; value >= 0x80; value >>= 7) bytes[Size++] = (byte)(value & 0x7F | 0x80);
            bytes[Size++] = (byte)value;
        }

        public void WriteFixed32(uint value)
        {
            Reserve(4);
            for (int shift = 0; shift < 32; shift += 8) bytes[Size++] = (byte)(value >> shift & 0xFF);
        }

        public void WriteFixed64(ulong value)
        {
            WriteFixed32((uint)(value & uint.MaxValue));
            WriteFixed32((uint)(value >> 32));
        }

        public void WriteTag(uint tag) => WriteUInt64(tag);
        public void WriteBool(bool value) => WriteUInt64(value ? 1u : 0u);
        public void WriteUInt32(uint value) => WriteUInt64(value);
        public void WriteInt32(int value) => WriteInt64(value);
        public void WriteInt64(long value) => WriteUInt64(unchecked((ulong)value));
        public void WriteSInt32(int value) => WriteSInt64(value);
        public void WriteSInt64(long value) => WriteInt64(value << 1 ^ value >> 63);
        public void WriteSFixed32(int value) => WriteFixed32(unchecked((uint)value));
        public void WriteSFixed64(long value) => WriteFixed64(unchecked((ulong)value));
        public unsafe void WriteFloat(float value) => WriteFixed32(*(uint*)&value);
        public void WriteDouble(double value) => WriteSFixed64(BitConverter.DoubleToInt64Bits(value));

        /// <summary>A lone surrogate becomes U+FFFD.</summary>
        public void WriteString(string value)
        {
            value = value ?? "";
            int count = Encoding.UTF8.GetByteCount(value);
            WriteInt32(count);
            Reserve(count);
            Size += Encoding.UTF8.GetBytes(value, 0, value.Length, bytes, Size);
        }

        public void WriteBytes(Repeated<byte> value)
        {
            WriteInt32(value.Count);
            WriteRaw(Collections.Unwrap(value));
        }

        public void WriteRaw(byte[] value)
        {
            if (value == null) return;
            Reserve(value.Length);
            Buffer.BlockCopy(value, 0, bytes, Size, value.Length);
            Size += value.Length;
        }

        public void WriteMessage<T>(T message)
            where T : struct, IMessage
        {
            int start = BeginLength();
            // An array can hold a struct that holds that array. The native library checks the exact limit.
            if (++depth > 2 * ProtoReader.MaxNesting)
                throw new ArgumentException("A value nests more than 64 messages deep.");
            message.Write(this);
            --depth;
            EndDelimited(start);
        }

        public void WriteUnlessEmpty<T>(uint tag, T message)
            where T : struct, IMessage
        {
            int before = Size;
            WriteTag(tag);
            int emptySize = Size + 1;
            WriteMessage(message);
            if (Size == emptySize) Size = before;
        }

        /// <summary>Starts a map's entry or a packed list, and returns what EndDelimited() takes.</summary>
        public int BeginDelimited(uint tag)
        {
            WriteTag(tag);
            return BeginLength();
        }

        /// <summary>Most lengths fit the one byte that was left for them. Otherwise the payload moves.</summary>
        public void EndDelimited(int start)
        {
            int length = Size - start;
            int extra = 0;
            for (int rest = length >> 7; rest != 0; rest >>= 7) ++extra;
            Reserve(extra + 10);
            if (extra != 0) Buffer.BlockCopy(bytes, start, bytes, start + extra, length);
            Size = start - 1;
            WriteInt32(length);
            Size += length;
        }

        int BeginLength()
        {
            WriteBool(false);
            return Size;
        }

        void Reserve(int count)
        {
            if (count > bytes.Length - Size) Array.Resize(ref bytes, checked(Size + Math.Max(Size, count)));
        }
    }
}
