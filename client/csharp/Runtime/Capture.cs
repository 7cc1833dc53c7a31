using Mayfly.Internal;

namespace Mayfly
{
    /// <summary>Records a client, for replay:// and the mayfly command.</summary>
    public sealed unsafe class Capture
    {
        readonly Binding binding;

        internal Capture(Binding binding)
        {
            this.binding = binding;
        }

        /// <summary>An existing capture at that path is renamed, and any other non-empty file is refused.</summary>
        public void Start(string file)
        {
            using (NativeScope scope = binding.Scope)
                Native.Check(Native.mayfly_start_capture(binding.Client, scope.Text(file)));
        }

        /// <summary>Completes the file, and waits until it is written.</summary>
        public void Stop() => Native.Check(Native.mayfly_stop_capture(binding.Client));

        public void Mark(string text)
        {
            using (NativeScope scope = binding.Scope)
                Native.Check(Native.mayfly_mark_capture(binding.Client, scope.Text(text)));
        }

        /// <summary>Saves the history that ClientOptions.CaptureKeepLast keeps.</summary>
        public void SaveRecent(string file)
        {
            using (NativeScope scope = binding.Scope)
                Native.Check(Native.mayfly_save_recent(binding.Client, scope.Text(file)));
        }

        /// <summary>Waits until all completed frames have been written, and throws the first failure.</summary>
        public void Flush() => Native.Check(Native.mayfly_flush_capture(binding.Client));
    }
}
