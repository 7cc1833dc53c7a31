// Usage: Bindings.exe URL. It does what client.c does.
using System;
using System.Runtime.InteropServices;
using System.Threading;
using Mayfly;

static class Bindings
{
    const int WarmUpFrames = 50, ThreadCpuClock = 3;

    [DllImport("libc")]
    static extern int clock_gettime(int clock, [Out] long[] time);

    static readonly long[] Time = new long[2];

    static double ThreadCpuNanoseconds() => clock_gettime(ThreadCpuClock, Time) == 0 ? Time[0] * 1e9 + Time[1]
                                                                                     : double.NaN;

    static double AddUp(Items<Update<Position>> updates)
    {
        double sum = 0;
        foreach (Update<Position> update in updates) sum += update.Value.X + update.Value.Z;
        return sum;
    }

    static void Main(string[] arguments)
    {
        using (var client = new Client(Bench.BenchSchema.Instance))
        {
            client.Connect(arguments[0]);
            double sum = 0, cpu = 0, timedUpdates = 0;
            int busyFrames = 0;
            for (bool isOver = false; !isOver; Thread.Sleep(5))
            {
                double started = ThreadCpuNanoseconds();
                isOver = client.BeginFrame().Disconnected;
                Items<Update<Position>> updates = client.World.ReceivedUpdates<Position>();
                sum += AddUp(updates);
                client.EndFrame();
                if (updates.Count == 0 || ++busyFrames <= WarmUpFrames) continue;
                cpu += ThreadCpuNanoseconds() - started;
                timedUpdates += updates.Count;
            }
            Console.WriteLine(FormattableString.Invariant($"{cpu / timedUpdates:F2} {sum:F0}"));
        }
    }
}
