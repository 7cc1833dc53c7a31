using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

static class Test
{
    static int Main()
    {
        var stop = new CancellationTokenSource(TimeSpan.FromSeconds(30));
        var url = new TaskCompletionSource<string>();
        Task server = Task.Run(() => Rules.Serve("tcp://127.0.0.1:0", url.SetResult, stop.Token));
        var story = new List<string>();
        try
        {
            if (Task.WaitAny(url.Task, server) == 0) Player.Fight(url.Task.Result, story.Add);
        }
        finally
        {
            stop.Cancel();
            server.Wait();
        }

        string[] expected = { "a monster appears with 100 health", "it has 60 left", "it has 20 left", "it dies" };
        bool passes = story.SequenceEqual(expected);
        Console.WriteLine(passes ? "Passed: three blows kill the monster" : "Failed: " + string.Join("; ", story));
        return passes ? 0 : 1;
    }
}
