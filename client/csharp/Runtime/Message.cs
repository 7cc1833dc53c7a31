using System;
using Mayfly.Internal;

namespace Mayfly
{
    /// <summary>A struct that protoc-gen-mayfly has generated. The members are for Mayfly's own use.</summary>
    public interface IMessage
    {
        void Read(ref ProtoReader reader);
        void Write(ProtoWriter writer);
    }

    /// <summary>A message with the option (mayfly.component).</summary>
    public interface IComponent : IMessage
    {
        ComponentType Describe();
        void ReadScalars(Scalars scalars);
        void WriteScalars(Scalars scalars);
    }

    /// <summary>A message with the option (mayfly.event).</summary>
    public interface IEvent : IMessage
    {
        EventType Describe();
    }

    /// <summary>A game's components, events and commands. Generated code has one, as in GameSchema.Instance.</summary>
    public sealed class Schema
    {
        internal readonly byte[] Descriptors;

        public Schema(byte[] descriptors)
        {
            Descriptors = descriptors;
        }
    }

    /// <summary>Converts between generated structs and standard Protobuf bytes.</summary>
    public static class Message
    {
        public static byte[] Encode<T>(T message)
            where T : struct, IMessage
        {
            var writer = new ProtoWriter();
            writer.Encode(ref message);
            byte[] bytes = writer.Bytes;
            Array.Resize(ref bytes, writer.Size);
            return bytes;
        }

        /// <exception cref="System.IO.InvalidDataException">The bytes are malformed.</exception>
        public static T Decode<T>(byte[] bytes)
            where T : struct, IMessage
        {
            return Decode<T>(bytes, bytes.Length);
        }

        /// <summary>The id by which standard.proto's messages name a component.</summary>
        public static uint ComponentId<T>()
            where T : struct, IComponent
        {
            return ComponentOf<T>.Type.Ids.Component;
        }

        internal static T Decode<T>(byte[] bytes, int size)
            where T : struct, IMessage
        {
            var reader = new ProtoReader(bytes, 0, size, 0);
            var message = default(T);
            message.Read(ref reader);
            return message;
        }
    }
}
