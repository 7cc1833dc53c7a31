// Shows the arena's players as boxes. Attach it to a Node. It has not been run in Godot.
using System.Collections.Generic;
using Arena;
using Godot;
using Mayfly;

public partial class GodotArena : Node
{
    readonly Dictionary<Entity, Node3D> bodies = new Dictionary<Entity, Node3D>();
    Client client;

    public override void _Ready()
    {
        var options = new ClientOptions { JoinText = "godot", Log = (level, text) => GD.Print(text) };
        client = new Client(ArenaSchema.Instance, options);
        client.Interpolate<Position, Player>(new InterpolationOptions { DelaysLifetime = false });
        client.Predict<Arena.Input, Position>(Steer, Run);
        client.Connect();
    }

    public override void _Process(double delta)
    {
        client.BeginFrame();
        foreach (var removed in client.World.RemovedComponents<Player>())
        {
            bodies[removed.Entity].QueueFree();
            bodies.Remove(removed.Entity);
        }
        foreach (var added in client.World.AddedComponents<Player>()) AddChild(bodies[added.Entity] = new CsgBox3D());
        foreach (var shown in client.World.Query<Position>(ComponentView.Interpolated))
        {
            var at = new Vector3((float)shown.Value.X, (float)shown.Value.Y, (float)shown.Value.Z);
            if (bodies.TryGetValue(shown.Entity, out Node3D body)) body.Position = at;
        }
        client.EndFrame();
    }

    public override void _ExitTree() => client.Dispose();

    static Arena.Input Steer(Entity me)
    {
        Vector2 keys = Godot.Input.GetVector("ui_left", "ui_right", "ui_up", "ui_down");
        return new Arena.Input { Run = { X = keys.X, Z = keys.Y } };
    }

    static void Run(InputStep step, Arena.Input input, ref Position position)
    {
        position.X += input.Run.X * 8 * step.Dt;
        position.Z += input.Run.Z * 8 * step.Dt;
    }
}
