using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Mayfly;
using Own.GameV1;
using All = Everything.Everything;

class CodecTests : Stage
{
    public CodecTests() : base("everything", Everything.EverythingSchema.Instance) {}

    static byte[] RandomValue(uint seed) => Copy(stage_random_value(seed, out int size), size);
    static byte[] Rewrite(byte[] bytes) => Copy(stage_rewrite(bytes, bytes.Length, out int size), size);

    // MAYFLY_SEEDS makes this the reader's fuzzer.
    public void ItAcceptsAndKeepsWhatTheCppCodecDoes()
    {
        uint count = uint.Parse(Environment.GetEnvironmentVariable("MAYFLY_SEEDS") ?? "600");
        int refused = 0;
        for (uint seed = 1; seed <= count; ++seed)
        {
            byte[] bytes = RandomValue(seed), expected = Rewrite(bytes), written = null;
            try
            {
                written = Message.Encode(Message.Decode<All>(bytes));
            }
            catch (InvalidDataException)
            {
                ++refused;
            }
            Expect.That((written == null) == (expected == null), $"both accept seed {seed}, or neither");
            Expect.That(written == null || Rewrite(written).SequenceEqual(expected), $"seed {seed} keeps its value");
        }
        Expect.That(refused > count / 10 && refused < count / 2, "some are malformed");
    }

    public void AnyValueCrossesTheServerWhole()
    {
        Client ann = Join("ann"), bob = Join("bob");
        EntityId id = Spawn(Part(new All()));
        Give<All>(id, "ann");
        for (uint seed = 2; seed <= 40; seed += 2)
        {
            var value = Message.Decode<All>(RandomValue(seed));
            ann.World.Set(ann.World.EntityWith(id), value);
            Expect.That(ann.World.Get<All>(ann.World.EntityWith(id)) == value, $"seed {seed} is read back");
            Tick(3);
            var seen = bob.World.Get<All>(bob.World.EntityWith(id));
            Expect.That(seen.Scalars == value.Scalars && seen.Lists == value.Lists && seen.Maps == value.Maps,
                $"seed {seed} arrives");
            Expect.Equal(ann.World.Checksum(), stage_checksum());
        }
    }

    public void AnOlderClientKeepsTheNewerFieldsOfTheItemsThatItMoves()
    {
        Client old = Join("old", null, OwnSchema.Instance);
        var first = new Everything.Scalars { AInt32 = 1, AString = "newer" };
        var second = new Everything.Scalars { AInt32 = 2, ABool = true };
        EntityId id = Spawn(Part(new All { Lists = { Messages = new[] { first, second } }, Last = 9 }));
        Give<All>(id, "old");
        var value = old.World.Get<OldEverything>(old.World.EntityWith(id));
        value.Lists.Messages = value.Lists.Messages.Reverse().ToList();
        old.World.Set(old.World.EntityWith(id), value);
        Tick(3);
        Expect.Equal(Worker.World.Get<All>(Worker.World.EntityWith(id)),
            new All { Lists = { Messages = new[] { second, first } }, Last = 9 });
    }

    public void ADefaultStructHasEmptyMembersAndAOneofHasOneCase()
    {
        var bag = default(Game.Bag);
        Expect.That(
            bag.Label == "" && bag.Slots.Count == 0 && !bag.Items.ContainsKey("a") && bag.Lock == null, "it is empty");
        Expect.Equal(Message.Encode(bag).Length, 0);
        bag.Guild = 0;
        bag.Person = null;
        Expect.Equal(bag.OwnerCase, Game.Bag.FieldNumbers.Guild);
        bag.Person = "";
        Expect.That(
            bag.Guild == null && Message.Decode<Game.Bag>(Message.Encode(bag)).Person == "", "the other case is set");
        Expect.That(new HashSet<EntityId> { new EntityId { Value = 3 } }.Contains(new EntityId { Value = 3 }),
            "a struct is a key");
    }

    public void Rule34_AnEmptyFilterStaysEmpty()
    {
        var query = new InterestQuery { Components = new uint[0], Constraint = { AnyOf = new List<Constraint>() } };
        var match =
            new Match { Rule = { AnyOf = new string[0] }, Phase = Match.Types.Phase.Over, Match_ = 1, Equals_ = 2 };
        Expect.Items(Message.Encode(query), new byte[] { 0x12, 5, 0x3A, 3, 0x22, 1, 0, 0x1A, 1, 0 });
        Expect.Equal(Message.Decode<InterestQuery>(Message.Encode(query)), query);
        Expect.Equal(Message.Decode<Match>(Message.Encode(match)), match);
        Expect.That(query != new InterestQuery(), "it differs from one that is not set");
    }

    public void AValueThatHoldsItselfIsRefused()
    {
        var children = new Everything.Tree[1];
        children[0].Children = children;
        Expect.Throws<ArgumentException>(() => Message.Encode(children[0]), "64 messages deep");
    }
}
