using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Mayfly;

// Usage: Tests.exe [GROUP]. Runs each public method of each class named GROUPTests, on a new instance.
static class Runner
{
    static int Main(string[] arguments)
    {
        int count = 0, failures = 0;
        foreach (Type group in typeof(Runner).Assembly.GetTypes().Where(
                     type => type.Name.EndsWith(arguments.FirstOrDefault() + "Tests")))
        {
            foreach (MethodInfo test in group.GetMethods(
                         BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly))
            {
                ++count;
                try
                {
                    object instance = Activator.CreateInstance(group);
                    using (instance as IDisposable) test.Invoke(instance, null);
                }
                catch (TargetInvocationException failure)
                {
                    ++failures;
                    Console.WriteLine($"FAILED {group.Name}.{test.Name}: {failure.InnerException.Message}");
                    Console.WriteLine(string.Join("\n", failure.InnerException.StackTrace.Split('\n').Take(3)));
                }
            }
        }
        Console.WriteLine($"{count - failures} of {count} tests passed");
        return count != 0 && failures == 0 ? 0 : 1;
    }
}

static class Expect
{
    public static void That(bool holds, string what)
    {
        if (!holds) throw new Exception("expected that " + what);
    }

    public static void Equal<T>(T actual, T expected) => That(Equals(actual, expected), $"{actual} is {expected}");

    public static void Items<T>(IEnumerable<T> actual, params T[] expected)
    {
        That(actual.SequenceEqual(expected), $"[{string.Join(", ", actual)}] is [{string.Join(", ", expected)}]");
    }

    public static T Throws<T>(Action action, string text = "")
        where T : Exception
    {
        try
        {
            action();
        }
        catch (T error)
        {
            That(error.Message.Contains(text), $"'{error.Message}' has '{text}'");
            return error;
        }
        throw new Exception("expected a " + typeof(T).Name);
    }

    public static void Fails(Action action, ErrorCode code, string text = "") => Equal(
        Throws<MayflyException>(action, text).Code, code);
}
