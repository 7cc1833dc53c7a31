// Usage: Client [URL]
using System;
using Game;
using Mayfly;

public static class Player
{
    // Attacks the monster until it dies.
    public static void Fight(string url, Action<string> print)
    {
        using (var client = new Client(GameSchema.Instance))
        {
            client.Connect(url);
            for (bool isOver = false; !isOver; client.EndFrame())
            {
                client.Wait(TimeSpan.FromSeconds(1.0 / 60));
                Frame frame = client.BeginFrame();
                if (frame.Disconnected) throw new InvalidOperationException(frame.DisconnectMessage);
                isOver = client.World.ReceivedEvents<Died>().Count != 0;
                if (!isOver) Attack(client.World, print);
            }
            print("it dies");
        }
    }

    static void Attack(World world, Action<string> print)
    {
        foreach (var monster in world.AddedComponents<Health>())
        {
            print($"a monster appears with {monster.Value.Current} health");
            world.Send(HealthCommands.Attack, monster.Entity, new Blow { Damage = 40 });
        }
        foreach (var update in world.ReceivedUpdates<Health>())
        {
            print($"it has {update.Value.Current} left");
            world.Send(HealthCommands.Attack, update.Entity, new Blow { Damage = 40 });
        }
    }

    static void Main(string[] arguments) => Fight(arguments.Length > 0 ? arguments[0] : null, Console.WriteLine);
}
