using System;
using System.Runtime.InteropServices;

namespace Mayfly.Internal
{
    /// <summary>The functions of mayfly.h.</summary>
    static unsafe class Native
    {
        const string Library = "mayfly_c";
        const CallingConvention C = CallingConvention.Cdecl;

        public static void Check(ErrorCode status)
        {
            if (status != ErrorCode.None) throw new MayflyException(status, NativeString.Read(mayfly_last_error()));
        }

        public static byte Flag(bool value) => value ? (byte)1 : (byte)0;

        /// <summary>For an option in which 0 picks the default, and -1 means 0.</summary>
        public static double Seconds(TimeSpan? time)
        {
            if (time < TimeSpan.Zero) throw new ArgumentOutOfRangeException(nameof(time), "A time cannot be negative.");
            return time == TimeSpan.Zero ? -1 : time.GetValueOrDefault().TotalSeconds;
        }

        [DllImport(Library, CallingConvention = C)]
        static extern byte* mayfly_last_error();
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_create(NativeClientOptions* options, NativeClient* client);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_destroy(NativeClient client);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_connect(NativeClient client, byte* url, NativeString* payload);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_disconnect(NativeClient client);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_drain(NativeClient client);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_set_token(NativeClient client, byte* token);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_wait(NativeClient client, double seconds);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_get_state(NativeClient client, ClientState* state);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_get_connection(NativeClient client, NativeConnection** connection);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_begin_frame(NativeClient client, NativeFrame** frame);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_end_frame(NativeClient client);

        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_find_type(NativeClient client, byte* name, NativeType* type);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_new_value(NativeClient client, NativeType type, NativeValue* value);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_get_blobs(NativeClient client, NativeValue value, NativeString* bytes);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_set_protobuf(
            NativeClient client, NativeValue value, byte* data, UIntPtr size);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_set_scalars(
            NativeClient client, NativeValue value, void* scalars, UIntPtr size);

        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_query(
            NativeClient client, uint component, ComponentView view, NativeArray* found);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_get(
            NativeClient client, Entity entity, uint component, ComponentView view, NativeValue* value);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_get_entity_state(NativeClient client, Entity entity, int* state);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_get_entity_id(NativeClient client, Entity entity, ulong* id);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_find_entity(NativeClient client, ulong id, Entity* entity);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_get_pose(NativeClient client, Entity entity, NativePose* pose);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_get_checksum(NativeClient client, ulong* checksum);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_get_authority(
            NativeClient client, Entity entity, uint component, Authority* authority);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_delay_handover(
            NativeClient client, Entity entity, uint component, byte delays);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_begin_group(NativeClient client);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_end_group(NativeClient client, byte keeps);

        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_added_entities(NativeClient client, NativeArray* entities);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_removed_entities(NativeClient client, NativeArray* removals);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_added_components(NativeClient client, uint component, NativeArray* added);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_removed_components(
            NativeClient client, uint component, NativeArray* removed);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_received_updates(
            NativeClient client, uint component, NativeArray* updates);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_has_changed(
            NativeClient client, NativeValue update, uint number, byte* changed);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_received_events(
            NativeClient client, uint component, uint id, NativeArray* events);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_changed_authority(
            NativeClient client, uint component, NativeArray* changes);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_poll_only(NativeClient client, uint component);

        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_emit(
            NativeClient client, Entity entity, NativeValue value, NativeEmitOptions* options);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_send_request(
            NativeClient client, ulong target, NativeValue request, NativeRequestOptions* options, ulong* id);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_received_responses(
            NativeClient client, uint component, uint command, NativeArray* responses);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_received_requests(
            NativeClient client, uint component, uint command, NativeArray* requests);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_respond(
            NativeClient client, NativeReplyTo* to, NativeValue response, byte isDurable);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_fail(NativeClient client, NativeReplyTo* to, byte* message);

        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_get_clock(NativeClient client, NativeClock** clock);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_interpolate(
            NativeClient client, uint component, NativeInterpolationOptions* options);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_delay_events(NativeClient client, uint component, uint id);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_due_events(
            NativeClient client, uint component, uint id, NativeArray* events);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_predict(NativeClient client, NativePredictionOptions* options);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_next_step(NativeClient client, NativeStep** step);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_step_write(
            NativeClient client, Entity entity, uint component, NativeValue* value);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_step_spawn(
            NativeClient client, NativeValue* components, UIntPtr count, Entity* entity);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_missed_inputs(
            NativeClient client, uint component, uint id, NativeArray* inputs);

        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_join(NativeClient client, NativeRoomRequest* room, byte* url);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_list_rooms(NativeClient client, NativeRoomRequest* query, ulong* id);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_create_room(NativeClient client, NativeRoomRequest* room, ulong* id);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_reserve_seats(NativeClient client, NativeRoomRequest* room, ulong* id);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_release_seats(NativeClient client);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_room_replies(NativeClient client, NativeArray* replies);

        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_start_capture(NativeClient client, byte* file);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_stop_capture(NativeClient client);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_mark_capture(NativeClient client, byte* text);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_save_recent(NativeClient client, byte* file);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_flush_capture(NativeClient client);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_get_replay(NativeClient client, NativeReplay** replay);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_replay_pause(NativeClient client, byte isPaused);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_replay_pause_at_end(NativeClient client, byte pauses);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_replay_step(NativeClient client, long frames);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_replay_seek_tick(NativeClient client, ulong tick);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_replay_seek_time(NativeClient client, double time);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_replay_set_speed(NativeClient client, double speed);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_replay_advance(NativeClient client, double seconds);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorCode mayfly_replay_is_frame_due(NativeClient client, byte* isDue);
    }
}
