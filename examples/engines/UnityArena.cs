// Shows the arena's players as cubes. Add it to a GameObject. It has not been run in Unity.
using System.Collections.Generic;
using Arena;
using Mayfly;
using UnityEngine;

public class UnityArena : MonoBehaviour
{
    readonly Dictionary<Entity, GameObject> bodies = new Dictionary<Entity, GameObject>();
    Client client;

    void Start()
    {
        var options = new ClientOptions { JoinText = "unity", Log = (level, text) => Debug.Log(text) };
        client = new Client(ArenaSchema.Instance, options);
        client.Interpolate<Position, Player>(new InterpolationOptions { DelaysLifetime = false });
        client.Predict<Arena.Input, Position>(Steer, Run);
        client.Connect();
    }

    void Update()
    {
        client.BeginFrame();
        foreach (var removed in client.World.RemovedComponents<Player>())
        {
            Destroy(bodies[removed.Entity]);
            bodies.Remove(removed.Entity);
        }
        foreach (var added in client.World.AddedComponents<Player>())
            bodies[added.Entity] = GameObject.CreatePrimitive(PrimitiveType.Cube);
        foreach (var shown in client.World.Query<Position>(ComponentView.Interpolated))
        {
            var at = new Vector3((float)shown.Value.X, (float)shown.Value.Y, (float)shown.Value.Z);
            if (bodies.TryGetValue(shown.Entity, out GameObject body)) body.transform.position = at;
        }
        client.EndFrame();
    }

    void OnDestroy() => client.Dispose();

    static Arena.Input Steer(Entity me)
    {
        var keys = new Vector2(UnityEngine.Input.GetAxis("Horizontal"), UnityEngine.Input.GetAxis("Vertical"));
        keys = Vector2.ClampMagnitude(keys, 1);
        return new Arena.Input { Run = { X = keys.x, Z = keys.y } };
    }

    static void Run(InputStep step, Arena.Input input, ref Position position)
    {
        position.X += input.Run.X * 8 * step.Dt;
        position.Z += input.Run.Z * 8 * step.Dt;
    }
}
