using System;
using System.IO;
using System.Text;

namespace Mayfly.Internal
{
    /// <summary>Reads Protobuf's wire format, for generated code. It throws InvalidDataException.</summary>
    public struct ProtoReader
    {
        /// <summary>The deepest nesting of messages and map entries that any peer accepts.</summary>
        internal const int MaxNesting = 64;
        const int MaxGroupNesting = 32;
        static readonly Encoding StrictUtf8 = new UTF8Encoding(false, true);

        readonly byte[] bytes;
        readonly int end;
        readonly int depth;
        int position;
        int fieldStart;

        internal ProtoReader(byte[] bytes, int start, int end, int depth)
        {
            if (depth > MaxNesting) throw Malformed();
            this.bytes = bytes;
            this.end = end;
            this.depth = depth;
            position = fieldStart = start;
            Tag = 0;
        }

        public uint Tag { get; private set; }
        public bool HasMore => position < end;

        /// <summary>Reads the next field's tag.</summary>
        public bool Next()
        {
            if (!HasMore) return false;
            fieldStart = position;
            ulong tag = ReadPrefix();
            if (tag < 8 || tag > uint.MaxValue) throw Malformed();
            Tag = (uint)tag;
            return true;
        }

        public ulong ReadUInt64()
        {
            ulong value = 0;
            for (int shift = 0; shift < 70; shift += 7)
            {
                byte next = bytes[Take(1)];
                value |= (ulong)(next & 0x7F) << shift;
                if (next < 0x80) return value;
            }
            throw Malformed();
        }

        public uint ReadFixed32()
        {
            int at = Take(4);
            return bytes[at] | (uint)bytes[at + 1] << 8 | (uint)bytes[at + 2] << 16 | (uint)bytes[at + 3] << 24;
        }

        public ulong ReadFixed64() => ReadFixed32() | (ulong)ReadFixed32() << 32;
        public bool ReadBool() => ReadUInt64() != 0;
        public uint ReadUInt32() => unchecked((uint)ReadUInt64());
        public int ReadInt32() => unchecked((int)ReadUInt64());
        public long ReadInt64() => unchecked((long)ReadUInt64());
        public int ReadSInt32() => (int)Unzigzag(ReadUInt32());
        public long ReadSInt64() => Unzigzag(ReadUInt64());
        public int ReadSFixed32() => unchecked((int)ReadFixed32());
        public long ReadSFixed64() => unchecked((long)ReadFixed64());
        public double ReadDouble() => BitConverter.Int64BitsToDouble(ReadSFixed64());

        public unsafe float ReadFloat()
        {
            uint bits = ReadFixed32();
            return *(float*)&bits;
        }

        public string ReadString()
        {
            int start = TakeDelimited();
            try
            {
                return StrictUtf8.GetString(bytes, start, position - start);
            }
            catch (DecoderFallbackException)
            {
                throw Malformed();
            }
        }

        public Repeated<byte> ReadBytes()
        {
            int start = TakeDelimited();
            var copy = new byte[position - start];
            Buffer.BlockCopy(bytes, start, copy, 0, copy.Length);
            return copy;
        }

        /// <summary>Merges the next message into a copy of <paramref name="message"/>.</summary>
        public T ReadMessage<T>(T message)
            where T : struct, IMessage
        {
            ProtoReader nested = ReadNested();
            message.Read(ref nested);
            return message;
        }

        public ProtoReader ReadNested() => new ProtoReader(bytes, TakeDelimited(), position, depth + 1);
        public ProtoReader ReadPacked() => new ProtoReader(bytes, TakeDelimited(), position, depth);

        public void Skip() => Skip(0);

        /// <summary>Skips a field that a later version of the schema has, and keeps its bytes.</summary>
        public void Keep(ref ListBuilder<byte> unknown)
        {
            int start = fieldStart;
            Skip();
            for (int at = start; at < position; ++at) unknown.Add(bytes[at]);
        }

        void Skip(int groupDepth)
        {
            switch (Tag & 7)
            {
                case 0: ReadUInt64(); break;
                case 1: Take(8); break;
                case 2: TakeDelimited(); break;
                case 3: SkipGroup(groupDepth + 1); break;
                case 5: Take(4); break;
                default: throw Malformed();
            }
        }

        void SkipGroup(int groupDepth)
        {
            uint endTag = Tag + 1;
            while (groupDepth <= MaxGroupNesting && Next())
            {
                if (Tag == endTag) return;
                Skip(groupDepth);
            }
            throw Malformed();
        }

        /// <summary>Passes over some bytes, and returns where they start.</summary>
        int Take(ulong count)
        {
            if (count > (ulong)(end - position)) throw Malformed();
            position += (int)count;
            return position - (int)count;
        }

        int TakeDelimited() => Take(ReadPrefix());

        /// <summary>Protobuf allows five bytes for a tag or a length.</summary>
        ulong ReadPrefix()
        {
            int start = position;
            ulong prefix = ReadUInt64();
            return position - start <= 5 ? prefix : throw Malformed();
        }

        static long Unzigzag(ulong value) => (long)(value >> 1) ^ -(long)(value & 1);

        static Exception Malformed() => new InvalidDataException(
            "The bytes are not a well-formed message with UTF-8 strings and at most 64 levels of nesting.");
    }
}
