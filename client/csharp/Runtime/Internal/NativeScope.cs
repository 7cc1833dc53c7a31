using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Mayfly.Internal
{
    /// <summary>Holds the native copies of one call's arguments.</summary>
    sealed unsafe class NativeScope : IDisposable
    {
        readonly List<IntPtr> blocks = new List<IntPtr>();

        public void* Allocate(int size)
        {
            blocks.Add(Marshal.AllocHGlobal(Math.Max(size, 1)));
            return (void*)blocks[blocks.Count - 1];
        }

        public NativeString Bytes(byte[] bytes)
        {
            if (bytes == null) return default(NativeString);
            var copy = (byte*)Allocate(bytes.Length);
            Marshal.Copy(bytes, 0, (IntPtr)copy, bytes.Length);
            return new NativeString { Data = copy, Size = (UIntPtr)bytes.Length };
        }

        /// <summary>Null gives null.</summary>
        public byte* Text(string text)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("A name, path or message cannot hold U+0000.");
            int size = Encoding.UTF8.GetByteCount(text);
            var copy = (byte*)Allocate(size + 1);
            fixed(char* letters = text) Encoding.UTF8.GetBytes(letters, text.Length, copy, size);
            copy[size] = 0;
            return copy;
        }

        public void Dispose()
        {
            foreach (IntPtr block in blocks) Marshal.FreeHGlobal(block);
            blocks.Clear();
        }
    }
}
