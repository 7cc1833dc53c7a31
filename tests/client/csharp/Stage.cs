using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using Mayfly;

// A real server on virtual time, which stage.cpp runs, and its clients. A worker changes the world for the tests.
abstract class Stage : IDisposable
{
    [DllImport("mayfly_c")]
    static extern IntPtr stage_open(string name, out int size);
    [DllImport("mayfly_c")]
    static extern void stage_close();
    [DllImport("mayfly_c")]
    protected static extern void stage_tick();
    [DllImport("mayfly_c")]
    protected static extern ulong stage_checksum();
    [DllImport("mayfly_c")]
    protected static extern void stage_cut_newest_client();
    [DllImport("mayfly_c")]
    protected static extern IntPtr stage_random_value(uint seed, out int size);
    [DllImport("mayfly_c")]
    protected static extern IntPtr stage_rewrite(byte[] bytes, int givenSize, out int size);

    readonly List<Client> clients = new List<Client>();
    readonly Schema schema;
    protected readonly string Url;
    Client worker;

    protected Stage(string name, Schema schema)
    {
        this.schema = schema;
        Url = Encoding.UTF8.GetString(Copy(stage_open(name, out int size), size));
    }

    protected Client Worker => worker = worker ?? Join("sim worker");

    public void Dispose()
    {
        foreach (Client client in clients) client.Dispose();
        stage_close();
    }

    protected static byte[] Copy(IntPtr data, int size)
    {
        if (data == IntPtr.Zero) return null;
        var bytes = new byte[size];
        Marshal.Copy(data, bytes, 0, size);
        return bytes;
    }

    protected Client Add(string name, ClientOptions options = null, Schema own = null)
    {
        options = options ?? new ClientOptions();
        options.Url = Url;
        options.JoinText = name;
        clients.Add(new Client(own ?? schema, options));
        return clients[clients.Count - 1];
    }

    protected Client Join(string name, ClientOptions options = null, Schema own = null)
    {
        Client client = Add(name, options, own);
        client.Connect();
        for (int tries = 0; tries < 200 && !client.IsSynchronized; ++tries) Tick();
        Expect.That(client.IsSynchronized, name + " gets in");
        return client;
    }

    protected void Remove(Client client)
    {
        clients.Remove(client);
        client.Dispose();
    }

    // For each tick, runs the server and a frame of each client. `body` runs in the frames of `watched`.
    protected void Tick(int count = 1, Client watched = null, Action<Frame> body = null)
    {
        for (; count > 0; --count)
        {
            stage_tick();
            foreach (Client client in clients)
            {
                Frame frame = client.BeginFrame();
                if (client == watched) body(frame);
                client.EndFrame();
            }
        }
    }

    protected T Await<T>(Pending<T> pending)
    {
        for (int tries = 0; tries < 500 && !pending.IsCompleted; ++tries) Tick();
        return pending.GetResult();
    }

    protected static KeyValuePair<uint, Repeated<byte>> Part<T>(T value)
        where T : struct, IComponent
    {
        return new KeyValuePair<uint, Repeated<byte>>(Message.ComponentId<T>(), Message.Encode(value));
    }

    protected Pending<CommandResponse<CreateEntityRequest, EntityId>> StartSpawn(
        params KeyValuePair<uint, Repeated<byte>>[] parts)
    {
        var components = new Dictionary<uint, Repeated<byte>>();
        foreach (var part in parts) components.Add(part.Key, part.Value);
        return Worker.World.Request(
            WorldCommands.CreateEntity, new CreateEntityRequest { Entity = { Components = components } });
    }

    protected EntityId Spawn(params KeyValuePair<uint, Repeated<byte>>[] parts)
    {
        var response = Await(StartSpawn(parts));
        Expect.That(response.Ok, response.Message);
        Tick(10);
        return response.Response;
    }

    protected void Give<T>(EntityId id, string name)
        where T : struct, IComponent
    {
        var request =
            new AssignAuthorityRequest { Entity = id, Components = new[] { Message.ComponentId<T>() }, To = name };
        var response = Await(Worker.World.Request(WorldCommands.AssignAuthority, request));
        Expect.That(response.Ok, response.Message);
        Tick(10);
    }
}
