using System.Collections.Generic;

// What the generated structs of standard.proto have besides their fields.
namespace Mayfly
{
    public partial struct EntityId
    {
        public override string ToString() => Value.ToString();
    }

    public partial struct EntityTemplate
    {
        /// <summary>A copy that also has this component.</summary>
        public EntityTemplate With<T>(T component)
            where T : struct, IComponent
        {
            Dictionary<uint, Repeated<byte>> components = Components.ToDictionary();
            components[Message.ComponentId<T>()] = Message.Encode(component);
            return new EntityTemplate { Components = components };
        }
    }
}
