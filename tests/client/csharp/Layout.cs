using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Mayfly;

// Prints C that compiles only if the library's structs and enums agree with mayfly.h.
static class Layout
{
    static string Snake(string name) => Regex.Replace(name, "(?<=.)[A-Z]", "_$0").ToLowerInvariant();

    static void Require(string expression, long value) => Console.WriteLine(
        $"_Static_assert({expression} == {value}, \"\");");

    static void Main()
    {
        Console.WriteLine("#include <mayfly/mayfly.h>");
        // These stand for several of the header's structs, or flatten its arrays, so only their sizes are compared.
        var sizeOnly =
            new[] { "NativeArray:entities", "NativeEntityCode:removal", "NativePose:pose", "NativeReplyTo:reply_to" };
        foreach (Type type in typeof(Client).Assembly.GetTypes().Where(
                     type => type.IsValueType && type.Name.StartsWith("Native")))
        {
            string other = sizeOnly.FirstOrDefault(pair => pair.StartsWith(type.Name + ":"));
            string name = "mayfly_" + (other?.Split(':') [1] ?? Snake(type.Name.Substring("Native".Length)));
            Require($"sizeof({name})", Marshal.SizeOf(type));
            foreach (FieldInfo field in other == null ? type.GetFields() : new FieldInfo[0])
                Require($"offsetof({name}, {Snake(field.Name)})", (long)Marshal.OffsetOf(type, field.Name));
        }

        var prefixes = "ClientState: Authority: ComponentView: DisconnectReason:REASON_ RemovalReason:REMOVED_ " +
                       "CommandStatus:COMMAND_ InputFate:INPUT_ CreateRoom:CREATE_ LogLevel:LOG_ ErrorCode:ERROR_";
        foreach (string[] pair in prefixes.Split(' ').Select(text => text.Split(':')))
        {
            foreach (object value in Enum.GetValues(typeof(Client).Assembly.GetType("Mayfly." + pair[0])))
                Require(value.Equals(ErrorCode.None) ? "MAYFLY_OK"
                                                     : "MAYFLY_" + pair[1] + Snake(value.ToString()).ToUpperInvariant(),
                    (int)value);
        }
    }
}
