// The code that docs/csharp.md quotes, beside that of examples/csharp.
using System;
using System.Collections.Generic;
using Arena;
using Mayfly;

static class Manual
{
    public static void Frame(Client client, World world, Action<Entity, Position> draw)
    {
        client.BeginFrame();
        foreach (var hit in world.ReceivedEvents<Damaged>()) Console.WriteLine(hit.Value.Amount);
        foreach (var shown in world.Query<Position>(ComponentView.Interpolated)) draw(shown.Entity, shown.Value);
        client.EndFrame();
    }

    public static void Write(World world, Entity board)
    {
        Leaderboard scores = world.Get<Leaderboard>(board);
        Dictionary<string, int> takedowns = scores.Takedowns.ToDictionary();
        takedowns["ann"] = 3;
        scores.Takedowns = takedowns;
        world.Set(board, scores);
    }

    public static async void Create(World world)
    {
        EntityTemplate marker = new EntityTemplate().With(new Position { X = 5 }).With(new Health { Current = 100 });
        var created = await world.Request(WorldCommands.CreateEntity, new CreateEntityRequest { Entity = marker });
        Console.WriteLine(created.Response);
    }

    public static async void Join(Client client)
    {
        RoomInfo[] rooms = await client.Rooms.List(new RoomRequest { Where = { ["mode"] = "duel" } });
        client.Join(new RoomRequest { Name = rooms.Length > 0 ? rooms[0].Name : null, Create = CreateRoom.IfNone });
    }

    public static void Replay(Client client, double elapsed)
    {
        for (client.Replay.Advance(elapsed); client.Replay.IsFrameDue; client.EndFrame()) client.BeginFrame();
    }
}
