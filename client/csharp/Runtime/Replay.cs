using Mayfly.Internal;

namespace Mayfly
{
    public struct CaptureMark
    {
        public ulong Tick;
        public double Time;
        public string Text;
    }

    /// <summary>The controls of a client that is playing a capture. Times are in seconds from its start.</summary>
    public sealed unsafe class Replay
    {
        readonly Binding binding;

        internal Replay(Binding binding)
        {
            this.binding = binding;
        }

        /// <summary>Unless it is true, all but Advance() and IsFrameDue throw.</summary>
        public bool IsPlaying => Find() != null;
        public double Time => Status->Time;
        public double Duration => Status->Duration;
        public ulong FirstTick => Status->FirstTick;
        public ulong LastTick => Status->LastTick;

        public bool IsPaused
        {
            get => Status->IsPaused != 0;
            set => Native.Check(Native.mayfly_replay_pause(binding.Client, Native.Flag(value)));
        }

        /// <summary>For Advance(). A negative speed rewinds.</summary>
        public double Speed
        {
            get => Status->Speed;
            set => Native.Check(Native.mayfly_replay_set_speed(binding.Client, value));
        }

        /// <summary>After Advance(), run frames while it is true.</summary>
        public bool IsFrameDue
        {
            get {
                byte isDue;
                Native.Check(Native.mayfly_replay_is_frame_due(binding.Client, &isDue));
                return isDue != 0;
            }
        }

        NativeReplay* Status
        {
            get {
                NativeReplay* replay = Find();
                if (replay == null) throw new MayflyException(ErrorCode.Usage, "no capture is playing");
                return replay;
            }
        }

        /// <summary>Each frame plays one recorded frame. To keep the recorded pace, pass the real time that has gone
        /// by.</summary>
        public void Advance(double seconds) => Native.Check(Native.mayfly_replay_advance(binding.Client, seconds));
        /// <summary>Pauses, and plays this many recorded frames, or seeks that many back.</summary>
        public void Step(long frames) => Native.Check(Native.mayfly_replay_step(binding.Client, frames));
        public void SeekTick(ulong tick) => Native.Check(Native.mayfly_replay_seek_tick(binding.Client, tick));
        public void SeekTime(double time) => Native.Check(Native.mayfly_replay_seek_time(binding.Client, time));
        /// <summary>By default the end of the capture ends the connection.</summary>
        public void PauseAtEnd(bool pauses = true) => Native.Check(
            Native.mayfly_replay_pause_at_end(binding.Client, Native.Flag(pauses)));

        public CaptureMark[] Marks()
        {
            NativeArray native = Status->Marks;
            var marks = new CaptureMark[native.Count];
            for (int index = 0; index < marks.Length; ++index)
            {
                NativeMark mark = ((NativeMark*)native.Items)[index];
                marks[index] = new CaptureMark { Tick = mark.Tick, Time = mark.Time, Text = mark.Text.ToString() };
            }
            return marks;
        }

        NativeReplay* Find()
        {
            NativeReplay* replay;
            Native.Check(Native.mayfly_get_replay(binding.Client, &replay));
            return replay;
        }
    }
}
