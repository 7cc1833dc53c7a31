namespace Mayfly.Internal
{
    /// <summary>A component's columns in memory, for generated code, which knows their offsets.</summary>
    public readonly unsafe struct Scalars
    {
        readonly byte* start;

        internal Scalars(byte* start)
        {
            this.start = start;
        }

        public bool GetBool(int offset) => start[offset] != 0;
        public int GetInt(int offset) => *(int*)(start + offset);
        public uint GetUint(int offset) => *(uint*)(start + offset);
        public long GetLong(int offset) => *(long*)(start + offset);
        public ulong GetUlong(int offset) => *(ulong*)(start + offset);
        public float GetFloat(int offset) => *(float*)(start + offset);
        public double GetDouble(int offset) => *(double*)(start + offset);

        public void Set(int offset, bool value) => start[offset] = value ? (byte)1 : (byte)0;
        public void Set(int offset, int value) => *(int*)(start + offset) = value;
        public void Set(int offset, uint value) => *(uint*)(start + offset) = value;
        public void Set(int offset, long value) => *(long*)(start + offset) = value;
        public void Set(int offset, ulong value) => *(ulong*)(start + offset) = value;
        public void Set(int offset, float value) => *(float*)(start + offset) = value;
        public void Set(int offset, double value) => *(double*)(start + offset) = value;
    }
}
