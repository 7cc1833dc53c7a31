using System;
using Mayfly.Internal;

namespace Mayfly
{
    // A step function advances an entity's state by one input. It must do what the server's step does.

    public delegate void StepFunction<TInput, T1>(InputStep step, TInput input, ref T1 first);
    public delegate void StepFunction<TInput, T1, T2>(InputStep step, TInput input, ref T1 first, ref T2 second);
    public delegate void StepFunction<TInput, T1, T2, T3>(
        InputStep step, TInput input, ref T1 first, ref T2 second, ref T3 third);
    public delegate void StepFunction<TInput, T1, T2, T3, T4>(
        InputStep step, TInput input, ref T1 first, ref T2 second, ref T3 third, ref T4 fourth);

    /// <summary>The context of a step function. Use it only during that call.</summary>
    public readonly unsafe struct InputStep
    {
        readonly Binding binding;
        readonly NativeValue* state;
        readonly int epoch;

        internal InputStep(World world, Binding binding, NativeStep* step)
        {
            this.binding = binding;
            state = (NativeValue*)step->State.Items;
            epoch = binding.Epoch;
            World = world;
            Entity = step->Entity;
            Dt = step->Dt;
            IsReplay = step->Kind == StepKind.Replay;
        }

        /// <summary>Read other entities with ComponentView.Predicted, which here also gives values that are not
        /// predicted.</summary>
        public World World { get; }
        public Entity Entity { get; }
        /// <summary>One of the server's ticks, in seconds.</summary>
        public double Dt { get; }
        /// <summary>The input has run before, so play no sound and show no effect.</summary>
        public bool IsReplay { get; }

        /// <summary>
        /// Changes other state than the step's own, such as a car's. False unless the entity is replicated, has a T,
        /// and the server has authority over that.
        /// </summary>
        public bool TrySet<T>(Entity entity, T value)
            where T : struct, IComponent
        {
            var target = default(NativeValue);
            if (World.Exists(entity))
                Native.Check(Native.mayfly_step_write(binding.Client, entity, binding.IdOf<T>(), &target));
            if (target.Handle != 0) binding.WriteComponent(target, ref value);
            return target.Handle != 0;
        }

        /// <summary>Makes a local entity, which the server's entity takes over. A replayed step gives null.</summary>
        public Entity Spawn<T1>(T1 first)
            where T1 : struct, IComponent
        {
            NativeValue* values = stackalloc NativeValue[1];
            values[0] = NewComponent(ref first);
            return Spawn(values, 1);
        }

        public Entity Spawn<T1, T2>(T1 first, T2 second)
            where T1 : struct, IComponent
            where T2 : struct, IComponent
        {
            NativeValue* values = stackalloc NativeValue[2];
            values[0] = NewComponent(ref first);
            values[1] = NewComponent(ref second);
            return Spawn(values, 2);
        }

        public Entity Spawn<T1, T2, T3>(T1 first, T2 second, T3 third)
            where T1 : struct, IComponent
            where T2 : struct, IComponent
            where T3 : struct, IComponent
        {
            NativeValue* values = stackalloc NativeValue[3];
            values[0] = NewComponent(ref first);
            values[1] = NewComponent(ref second);
            values[2] = NewComponent(ref third);
            return Spawn(values, 3);
        }

        public Entity Spawn<T1, T2, T3, T4>(T1 first, T2 second, T3 third, T4 fourth)
            where T1 : struct, IComponent
            where T2 : struct, IComponent
            where T3 : struct, IComponent
            where T4 : struct, IComponent
        {
            NativeValue* values = stackalloc NativeValue[4];
            values[0] = NewComponent(ref first);
            values[1] = NewComponent(ref second);
            values[2] = NewComponent(ref third);
            values[3] = NewComponent(ref fourth);
            return Spawn(values, 4);
        }

        internal T Read<T>(int index)
            where T : struct, IComponent
        {
            return binding.ReadComponent<T>(state[index], Entity, ComponentView.Predicted);
        }

        internal void Write<T>(int index, ref T value)
            where T : struct, IComponent
        {
            binding.RequireEpoch(epoch);
            binding.WriteComponent(state[index], ref value);
        }

        NativeValue NewComponent<T>(ref T component)
            where T : struct, IComponent
        {
            NativeValue value = binding.NewValue(new NativeType(Role.Component, binding.IdOf<T>(), 0));
            binding.WriteComponent(value, ref component);
            return value;
        }

        Entity Spawn(NativeValue* values, uint count)
        {
            Entity entity;
            Native.Check(Native.mayfly_step_spawn(binding.Client, values, (UIntPtr)count, &entity));
            return entity;
        }
    }
}
