// Plays the arena: it runs at the flag, shoots that way, and snatches it. Usage: ArenaPlayer [URL [NAME]]
using System;
using Arena;
using Mayfly;

class Bot
{
    readonly World world;
    Match.Types.Phase phase;
    bool isSnatching;

    Bot(World world)
    {
        this.world = world;
    }

    Input Steer(Entity me)
    {
        if (phase != Match.Types.Phase.Playing) return new Input();
        Entity flag = world.Query<Flag>()[0].Entity;
        world.TryGetPose(me, out Position here, out _);
        world.TryGetPose(flag, out Position there, out _);
        double x = there.X - here.X, z = there.Z - here.Z, distance = Math.Max(Math.Sqrt(x * x + z * z), 1);
        if (distance < 2 && !isSnatching && !world.HasAuthority<Flag>(flag)) Snatch(flag, me);
        return new Input {
            Run = { X = (float)(x / distance), Z = (float)(z / distance) },
            Target = new Vec3 { X = (float)there.X, Z = (float)there.Z },
            Fire = true,
        };
    }

    // The server's step also knows of walls and cars, and corrects this one there.
    static void Run(InputStep step, Input input, ref Position position)
    {
        position.X += input.Run.X * 8 * step.Dt;
        position.Z += input.Run.Z * 8 * step.Dt;
    }

    async void Snatch(Entity flag, Entity me)
    {
        isSnatching = true;
        var response = await world.Request(Commands.Snatch, flag, new Grab { Player = world.IdOf(me) });
        if (response.Ok) Console.WriteLine("got the flag");
        isSnatching = false;
    }

    static int Main(string[] arguments)
    {
        string name = arguments.Length > 1 ? arguments[1] : "csharp";
        using (var client = new Client(ArenaSchema.Instance, new ClientOptions { JoinText = name }))
        {
            World world = client.World;
            var player = new Bot(world);
            client.Interpolate<Position>();
            client.Predict<Input, Position>(player.Steer, Run);
            client.Connect(arguments.Length > 0 ? arguments[0] : null);

            while (player.phase != Match.Types.Phase.Over)
            {
                client.Wait(TimeSpan.FromSeconds(1.0 / 60));
                Frame frame = client.BeginFrame();
                if (frame.Disconnected)
                {
                    Console.Error.WriteLine(frame.DisconnectMessage);
                    return 1;
                }
                foreach (var match in world.Query<Match>()) player.phase = match.Value.Phase;
                foreach (var hit in world.ReceivedEvents<Damaged>()) Console.WriteLine("a hit for " + hit.Value.Amount);
                client.EndFrame();
            }
            Console.WriteLine("state " + world.Checksum().ToString("x"));
            return 0;
        }
    }
}
