using System;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

namespace Mayfly
{
    /// <summary>
    /// An outcome to await. It completes inside a later BeginFrame(), and the code after the await runs there, on the
    /// game's thread, whatever the SynchronizationContext.
    /// </summary>
    public sealed class Pending<T> : INotifyCompletion
    {
        Action continuations;
        T result;
        MayflyException failure;

        internal Pending() {}

        public bool IsCompleted { get; private set; }

        /// <summary>It throws if the outcome is a failure, or has not come.</summary>
        public T GetResult()
        {
            if (!IsCompleted)
                throw new InvalidOperationException("It has not completed: await it, or check IsCompleted.");
            return failure == null ? result : throw failure;
        }

        public Pending<T> GetAwaiter() => this;

        public void OnCompleted(Action continuation)
        {
            if (IsCompleted)
                continuation();
            else
                continuations += continuation;
        }

        /// <summary>For Task.WhenAll() and the like.</summary>
        public async Task<T> AsTask() => await this;

        internal void Complete(T value, MayflyException error = null)
        {
            result = value;
            failure = error;
            IsCompleted = true;
            continuations?.Invoke();
            continuations = null;
        }
    }
}
