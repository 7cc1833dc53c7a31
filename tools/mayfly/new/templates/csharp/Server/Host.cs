using System;
using System.Diagnostics;
using System.Text.RegularExpressions;
using System.Threading.Tasks;

// Runs mayfly-server until it is disposed of.
public sealed class Host : IDisposable
{
    readonly Process process;

    public Host(string url)
    {
        string flags = "--schema game.proto --world world.json --dev --listen " + url;
        process = Process.Start(new ProcessStartInfo("mayfly-server", flags) {
            WorkingDirectory = AppContext.BaseDirectory,
            RedirectStandardError = true,
            UseShellExecute = false,
        });
        var listening = new TaskCompletionSource<string>();
        process.ErrorDataReceived += (sender, line) =>
        {
            if (line.Data != null) Console.Error.WriteLine(line.Data);
            Match match = Regex.Match(line.Data ?? "", @"listening on (\S+)");
            if (match.Success || line.Data == null) listening.TrySetResult(match.Groups[1].Value);
        };
        process.BeginErrorReadLine();
        Url = listening.Task.Result;
        if (Url == "") throw new InvalidOperationException("mayfly-server did not start");
    }

    public string Url { get; }

    public void Dispose()
    {
        if (!process.HasExited) process.Kill();
        process.Dispose();
    }
}
