using System.Linq;
using Game;
using Mayfly;

class RoomsTests : Stage
{
    public RoomsTests() : base("rooms", GameSchema.Instance) {}

    public void RoomsAreCreatedListedAndJoined()
    {
        Client ann = Add("ann");
        RoomInfo made = Await(
            ann.Rooms.Create(new RoomRequest { Name = "Зал", Properties = { ["mode"] = "ranked", ["skill"] = 1500 } }));
        Expect.That(made.Type == "duel" && made.Seats == 2, "it is a duel");
        var query =
            new RoomRequest { Where = { ["mode"] = "ranked" }, Within = { ["skill"] = new RoomRange(least: 1400) } };
        RoomInfo listed = Await(ann.Rooms.List(query)).Single();
        Expect.Equal($"{listed.Name} {listed.Properties["mode"]} {listed.Properties["skill"]}", "Зал ranked 1500");
        ann.Join(query);
        Tick(20);
        Expect.That(ann.Room.Name == "Зал" && ann.World.Query<Metadata>()[0].Value.Name == "Зал", "it is in the room");
    }

    public void APartyClaimsItsSeatsAndAFailureThrows()
    {
        Client ann = Add("ann"), bob = Add("bob");
        Seat seat =
            Await(ann.Rooms.Reserve(new RoomRequest { Create = CreateRoom.Always, IsPrivate = true, PartySize = 2 }));
        bob.Join(seat);
        Tick(20);
        Expect.That(bob.Room.Code == seat.Room.Code && seat.Room.Code != "", "it is in the private room");
        Expect.Fails(() => Await(ann.Rooms.Reserve(new RoomRequest { Name = "nowhere" })), ErrorCode.NotFound);
        var abandoned = ann.Rooms.List();
        Remove(ann);
        Expect.Fails(() => abandoned.GetResult(), ErrorCode.Stopped);
    }
}
