using System;
using System.Collections.Generic;
using Mayfly.Internal;

namespace Mayfly
{
    /// <summary>The members mean what those of the C++ InterpolationOptions do. Null picks the default.</summary>
    public sealed class InterpolationOptions
    {
        /// <summary>A longer step is a teleport, which is not blended.</summary>
        public double? TeleportDistance;
        public TimeSpan? MaxExtrapolation, Smoothing;
        public bool DelaysLifetime = true;
    }

    /// <summary>The members mean what those of the C++ PredictionOptions do. Null picks the default.</summary>
    public sealed class PredictionOptions
    {
        /// <summary>A larger error is not smoothed.</summary>
        public double? SnapDistance;
        public TimeSpan? Smoothing, MaxLead;
    }

    // Call these set-up functions between frames.
    public sealed unsafe partial class Client
    {
        delegate void StepHandler(NativeStep* step);

        readonly List<KeyValuePair<NativeType, StepHandler>> predictions =
            new List<KeyValuePair<NativeType, StepHandler>>();

        /// <summary>The first use starts the clock.</summary>
        public ServerClock Clock
        {
            get {
                NativeClock* clock;
                Native.Check(Native.mayfly_get_clock(binding.Client, &clock));
                return new ServerClock(*clock);
            }
        }

        /// <summary>Gives T a ComponentView.Interpolated. Position brings Rotation and Parent with it.</summary>
        public void Interpolate<T>(InterpolationOptions options = null)
            where T : struct, IComponent
        {
            Interpolate(binding.IdOf<T>(), 0, options);
        }

        /// <summary>The same, only for entities that also have a TWith.</summary>
        public void Interpolate<T, TWith>(InterpolationOptions options = null)
            where T : struct, IComponent
            where TWith : struct, IComponent
        {
            Interpolate(binding.IdOf<T>(), binding.IdOf<TWith>(), options);
        }

        /// <summary>Makes World.DueEvents() list each T again, when remote entities are drawn at its tick.</summary>
        public void DelayEvents<T>()
            where T : struct, IEvent
        {
            NativeType type = binding.EventIds<T>();
            Native.Check(Native.mayfly_delay_events(binding.Client, type.Component, type.Id));
        }

        /// <summary>
        /// Predicts the entities for which this client may emit a TInput. Once for each of the server's ticks,
        /// BeginFrame() gets an input from the pilot, sends it, and runs the step. After a correction it replays steps.
        /// </summary>
        public void Predict<TInput, T1>(
            Func<Entity, TInput> pilot, StepFunction<TInput, T1> run, PredictionOptions options = null)
            where TInput : struct, IEvent
            where T1 : struct, IComponent
        {
            uint[] state = { binding.IdOf<T1>() };
            AddPrediction(state, pilot, options,
                (step, input) =>
                {
                    var first = step.Read<T1>(0);
                    run(step, input, ref first);
                    step.Write(0, ref first);
                });
        }

        public void Predict<TInput, T1, T2>(
            Func<Entity, TInput> pilot, StepFunction<TInput, T1, T2> run, PredictionOptions options = null)
            where TInput : struct, IEvent
            where T1 : struct, IComponent
            where T2 : struct, IComponent
        {
            uint[] state = { binding.IdOf<T1>(), binding.IdOf<T2>() };
            AddPrediction(state, pilot, options,
                (step, input) =>
                {
                    var first = step.Read<T1>(0);
                    var second = step.Read<T2>(1);
                    run(step, input, ref first, ref second);
                    step.Write(0, ref first);
                    step.Write(1, ref second);
                });
        }

        public void Predict<TInput, T1, T2, T3>(
            Func<Entity, TInput> pilot, StepFunction<TInput, T1, T2, T3> run, PredictionOptions options = null)
            where TInput : struct, IEvent
            where T1 : struct, IComponent
            where T2 : struct, IComponent
            where T3 : struct, IComponent
        {
            uint[] state = { binding.IdOf<T1>(), binding.IdOf<T2>(), binding.IdOf<T3>() };
            AddPrediction(state, pilot, options,
                (step, input) =>
                {
                    var first = step.Read<T1>(0);
                    var second = step.Read<T2>(1);
                    var third = step.Read<T3>(2);
                    run(step, input, ref first, ref second, ref third);
                    step.Write(0, ref first);
                    step.Write(1, ref second);
                    step.Write(2, ref third);
                });
        }

        public void Predict<TInput, T1, T2, T3, T4>(
            Func<Entity, TInput> pilot, StepFunction<TInput, T1, T2, T3, T4> run, PredictionOptions options = null)
            where TInput : struct, IEvent
            where T1 : struct, IComponent
            where T2 : struct, IComponent
            where T3 : struct, IComponent
            where T4 : struct, IComponent
        {
            uint[] state = { binding.IdOf<T1>(), binding.IdOf<T2>(), binding.IdOf<T3>(), binding.IdOf<T4>() };
            AddPrediction(state, pilot, options,
                (step, input) =>
                {
                    var first = step.Read<T1>(0);
                    var second = step.Read<T2>(1);
                    var third = step.Read<T3>(2);
                    var fourth = step.Read<T4>(3);
                    run(step, input, ref first, ref second, ref third, ref fourth);
                    step.Write(0, ref first);
                    step.Write(1, ref second);
                    step.Write(2, ref third);
                    step.Write(3, ref fourth);
                });
        }

        void Interpolate(uint component, uint withComponent, InterpolationOptions options)
        {
            options = options ?? new InterpolationOptions();
            var settings = new NativeInterpolationOptions {
                Size = (UIntPtr)sizeof(NativeInterpolationOptions),
                WithComponent = withComponent,
                ImmediateLifetime = Native.Flag(!options.DelaysLifetime),
                TeleportDistance = Distance(options.TeleportDistance),
                MaxExtrapolation = Native.Seconds(options.MaxExtrapolation),
                Smoothing = Native.Seconds(options.Smoothing),
            };
            Native.Check(Native.mayfly_interpolate(binding.Client, component, &settings));
        }

        void AddPrediction<TInput>(
            uint[] state, Func<Entity, TInput> pilot, PredictionOptions options, Action<InputStep, TInput> run)
            where TInput : struct, IEvent
        {
            options = options ?? new PredictionOptions();
            NativeType type = binding.EventIds<TInput>();
            fixed(uint* ids = state)
            {
                var settings = new NativePredictionOptions {
                    Size = (UIntPtr)sizeof(NativePredictionOptions),
                    Input = type,
                    State = ids,
                    StateCount = (UIntPtr)state.Length,
                    Smoothing = Native.Seconds(options.Smoothing),
                    SnapDistance = Distance(options.SnapDistance),
                    MaxLead = Native.Seconds(options.MaxLead),
                };
                Native.Check(Native.mayfly_predict(binding.Client, &settings));
            }
            predictions.Add(new KeyValuePair<NativeType, StepHandler>(
                type, step =>
                      {
                          NativeValue value = step->Input;
                          if (step->Kind != StepKind.Input)
                          {
                              run(new InputStep(World, binding, step), binding.ReadMessage<TInput>(value));
                              return;
                          }
                          TInput input = pilot(step->Entity);
                          binding.WriteMessage(value, ref input);
                      }));
        }

        void RunSteps()
        {
            while (predictions.Count != 0)
            {
                NativeStep* step;
                Native.Check(Native.mayfly_next_step(binding.Client, &step));
                if (step == null) return;
                int index = 0;
                while (!predictions[index].Key.Is(step->InputType)) ++index;
                try
                {
                    predictions[index].Value(step);
                }
                catch (Exception failure)
                {
                    // The step changes nothing, or the input is empty.
                    failures.Add(failure);
                }
            }
        }

        /// <summary>In the native options, 0 means no limit.</summary>
        static double Distance(double? limit) => limit == 0 ? double.Epsilon : limit ?? 0;
    }
}
