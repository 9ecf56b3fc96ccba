// The Worldhold client, for any engine that can call C.
//
// A wh_client or a wh_mesher is used by one thread at a time; different ones share nothing. No call blocks unless it
// says so. Text is UTF-8. What a returned pointer points to belongs to the library, and lasts until the next call on
// the same object. The world is right-handed with y up, and a voxel is a metre.
#ifndef WORLDHOLD_H
#define WORLDHOLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if !defined(_WIN32)
#define WH_API __attribute__((visibility("default")))
#elif defined(WH_EXPORTING)
#define WH_API __declspec(dllexport)
#else
#define WH_API __declspec(dllimport)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct wh_client wh_client;

/// A voxel or, in steps of WH_CHUNK_SIDE voxels, a chunk.
typedef struct wh_pos {
  int32_t x, y, z;
} wh_pos;

enum { WH_AIR = 0, WH_CHUNK_SIDE = 32, WH_CHUNK_VOLUME = 32768, WH_SECRET_SIZE = 33 };

// Connecting

/// Zero the fields that you do not need.
typedef struct wh_options {
  const char* url;  ///< As `worldhold serve` printed it.
  const char* name;
  const char* secret;        ///< From wh_make_secret. Keep it: the name's first use binds the name to it.
  int32_t spawn_x, spawn_z;  ///< Where a newcomer starts, in metres from the world's spawn.
  const char* jwt;           ///< From the studio's own sign-in, in place of a secret.
  bool thin;                 ///< Asks the server for whole chunks in place of running the generator.
} wh_options;

/// Starts to join over UDP, and resumes by itself whenever the server is lost. Never null: WH_EVENT_STATE tells how it
/// goes. This and wh_make_secret are in the Linux library alone; elsewhere use wh_create.
WH_API wh_client* wh_connect(const wh_options* options);
WH_API void wh_make_secret(char secret[WH_SECRET_SIZE]);
/// Leaves the world. It waits up to 5 s for a server that has not answered a join yet.
WH_API void wh_destroy(wh_client* client);

/// Receives, runs the ticks that are due, and sends. Call it every frame, and at least every 50 ms.
WH_API void wh_update(wh_client* client);

typedef enum wh_state {
  WH_CONNECTING,
  WH_PLAYING,
  WH_RESUMING,  ///< The server was lost, and the client is trying to get back.
  WH_ENDED,     ///< Refused or dismissed, for good.
} wh_state;

typedef struct wh_status {
  uint32_t state;      ///< A wh_state.
  const char* reason;  ///< Why the client is not playing, for the player. Empty while nothing has failed.
  uint64_t bytes_received, bytes_sent;  ///< Of payloads, since the start.
  float round_trip_ms;                  ///< Includes the wait for the server's tick.
  uint32_t unsaved_edits;
  uint32_t corrections;   ///< How often in this session the server has put the player elsewhere than was predicted.
  uint32_t queue_place;   ///< From 1 while the server is full, and otherwise 0. `reason` says so too.
  double server_seconds;  ///< The server's clock, which all its clients share. It starts anew with the server.
} wh_status;

WH_API void wh_get_status(wh_client* client, wh_status* status);
/// Why the last call that has a way to fail did.
WH_API const char* wh_last_error(wh_client* client);

// Events

typedef enum wh_event_kind {
  WH_EVENT_STATE,          ///< `code` is the wh_state, and `text` the reason. Also sent for each failed try.
  WH_EVENT_EDIT_SAVED,     ///< `request`, `pos` and, in `code`, the material. It is on the server's disk.
  WH_EVENT_EDIT_REFUSED,   ///< The same, with the reason in `text`. It has been taken back.
  WH_EVENT_EDIT_UNKNOWN,   ///< The same. The server was lost first; the world will show whether it was saved.
  WH_EVENT_CHAT,           ///< `name`, empty for the game, and `text`. Show them as text: users write them.
  WH_EVENT_MATERIALS,      ///< There are new materials, or new traits.
  WH_EVENT_CHUNK_CHANGED,  ///< The chunk at `pos` was edited, or has arrived.
  WH_EVENT_ASSETS,         ///< The world's assets are at the URL `text`, at `version`, signed by the key in `data`.
  WH_EVENT_ITEMS_CHANGED,  ///< The inventory, the trade or the chest is new.
  WH_EVENT_DONE,           ///< `request`. Whatever it changed is on the server's disk.
  WH_EVENT_REFUSED,        ///< `request`, with the reason in `text`. Nothing has changed.
  WH_EVENT_UNKNOWN,        ///< `request` is an action that the server was lost before answering.
  WH_EVENT_GAME,   ///< The game's event `name` at `pos`. `text`, like `data`, is what it carries: from Lua, JSON.
  WH_EVENT_FACT,   ///< The world-wide state `name` is now `text`, or if that is empty gone.
  WH_EVENT_TYPES,  ///< The entity types are new. Only a world with a game sends it.
} wh_event_kind;

/// Skip kinds that you do not know: later versions add some.
typedef struct wh_event {
  uint32_t kind;  ///< A wh_event_kind.
  uint32_t code;
  uint32_t request;
  wh_pos pos;
  uint64_t version;
  const char* name;
  const char* text;
  const uint8_t* data;
  size_t size;
} wh_event;

/// False when there is none. Past 4,096 waiting events, the oldest are lost. An event's pointers last until the next.
WH_API bool wh_poll_event(wh_client* client, wh_event* event);

// The player

enum { WH_JUMP = 1, WH_SINK = 2, WH_FLY = 4 };

typedef struct wh_input {
  float forward, right;  ///< From -1 to 1.
  float yaw, pitch;      ///< In radians. Yaw 0 faces -z and turns left as it grows; a positive pitch looks up.
  uint32_t buttons;      ///< WH_FLY is held for as long as the player flies; WH_JUMP and WH_SINK then go up and down.
} wh_input;

/// Holds until the next call. A jump that is let go before the next tick still counts.
WH_API void wh_steer(wh_client* client, const wh_input* input);

typedef struct wh_player {
  double x, y, z;  ///< The feet, predicted and smoothed for drawing. Far from the origin a float is too coarse.
  double eye_y;
  bool on_ground;
  bool may_fly;
  bool builds_freely;  ///< Or else placing a voxel takes an item of its material.
  bool riding;
  uint32_t id;       ///< As an entity, for wh_entity_fields.
  uint32_t brush_m;  ///< The greatest radius of its brushes; 0 unless the world is smooth.
} wh_player;

/// False until the player has been in the world. While resuming, it stays where it was.
WH_API bool wh_get_player(wh_client* client, wh_player* player);
/// False if the line is too long, or the player is not in the world.
WH_API bool wh_say(wh_client* client, const char* text);

/// Asks for one of the game's actions, as the player now looks. Returns the `request` of the event that will answer it;
/// 0 if it cannot be sent.
WH_API uint32_t wh_act(wh_client* client, const char* name, const char* const* arguments, size_t count);
/// A piece of the game's world-wide state; empty if there is none.
WH_API const char* wh_fact(wh_client* client, const char* key);

// Entities

#define WH_NO_ENTITY UINT32_MAX

typedef struct wh_entity {
  double x, y, z;  ///< The feet, interpolated for drawing.
  float yaw, pitch;
  float speed;       ///< Over the ground, in metres a second.
  uint32_t id;       ///< Good for as long as the entity stays in view.
  uint32_t type;     ///< 0 for a player.
  uint32_t vehicle;  ///< What it rides on, or WH_NO_ENTITY. The position allows for that already.
} wh_entity;

/// Everyone in view but the player, in no order. They last until the next call of this function.
WH_API const wh_entity* wh_entities(wh_client* client, size_t* count);
/// Asks the server the first time, and is empty until the answer has come.
WH_API const char* wh_entity_name(wh_client* client, uint32_t id);

typedef struct wh_entity_type {
  const char* name;
  float width, height;
  uint32_t rgb;
  uint32_t field_count;
} wh_entity_type;

/// Ids run from 0 without a gap; false past the last.
WH_API bool wh_get_entity_type(wh_client* client, uint32_t id, wh_entity_type* type);
/// Null past the last.
WH_API const char* wh_field_name(wh_client* client, uint32_t type, uint32_t index);
/// One for each field of its type. Those that only its owner is told are NaN for the rest.
WH_API const double* wh_entity_fields(wh_client* client, uint32_t id, size_t* count);

// Voxels

typedef struct wh_material {
  const char* name;
  uint32_t rgb;
  uint8_t opacity;  ///< 0 is not drawn; anything under 255 shows what is behind it.
  bool solid, liquid;
} wh_material;

/// Ids run from 0 without a gap; false past the last.
WH_API bool wh_get_material(wh_client* client, uint32_t id, wh_material* material);
/// The material, or -1 where the world is not known yet. Quick near the player; for bulk, read chunks.
WH_API int32_t wh_voxel(wh_client* client, int32_t x, int32_t y, int32_t z);
/// WH_CHUNK_VOLUME materials: x runs fastest, then z, then y. Null for a chunk that is not known yet.
WH_API const uint16_t* wh_chunk(wh_client* client, int32_t x, int32_t y, int32_t z);
/// Whether all the land within the server's view range is known and up to date, but for what is sealed underground.
WH_API bool wh_land_complete(wh_client* client);

typedef struct wh_target {
  wh_pos voxel;
  wh_pos beside;  ///< Where a block that is placed against it goes.
  uint32_t material;
  bool room;       ///< The player is not standing in `beside`.
  bool is_ground;  ///< Smooth, and no block.
  double x, y, z;  ///< Where the gaze meets it.
} wh_target;

/// What the player looks at, through air and liquids. False if nothing is within reach.
WH_API bool wh_aim(wh_client* client, wh_target* target);
/// Shows the edit at once, and returns the `request` of the event that will answer it; 0 if it cannot be sent.
WH_API uint32_t wh_edit(wh_client* client, int32_t x, int32_t y, int32_t z, uint32_t material);

typedef enum wh_brush_shape { WH_SPHERE, WH_BOX, WH_SMOOTH } wh_brush_shape;
typedef enum wh_brush_mode { WH_ADD, WH_DIG, WH_PAINT } wh_brush_mode;

typedef struct wh_brush {
  double x, y, z;
  double radius;      ///< From 0.5 m.
  uint32_t shape;     ///< A wh_brush_shape.
  uint32_t mode;      ///< A wh_brush_mode; smoothing has none.
  uint32_t material;  ///< For adding and painting.
} wh_brush;

/// Shapes smooth ground, which shows once the server has done it. Returns the `request` of the WH_EVENT_DONE, REFUSED
/// or UNKNOWN that will answer it; 0 if it cannot be sent.
WH_API uint32_t wh_sculpt(wh_client* client, const wh_brush* brush);

/// For a cache that outlasts the client: an edited chunk, after its WH_EVENT_CHUNK_CHANGED. Null if there is nothing
/// to keep, or nothing new since it was saved or restored.
WH_API const uint8_t* wh_save_chunk(wh_client* client, int32_t x, int32_t y, int32_t z, size_t* size);
/// Offers a saved chunk, best before the first wh_update. It is used only if the server has that very version.
WH_API void wh_restore_chunk(wh_client* client, int32_t x, int32_t y, int32_t z, const uint8_t* data, size_t size);

// Items

/// A stack, which currency is too, or one unique item.
typedef struct wh_item {
  int64_t amount;
  uint64_t id;  ///< 0 in a stack. In a request, it is all that counts of a unique item.
  const char* kind;
  const char* data;  ///< A unique item's own text.
} wh_item;

typedef enum wh_item_list { WH_INVENTORY, WH_MY_OFFER, WH_THEIR_OFFER, WH_CHEST } wh_item_list;

/// As the server last showed them; nothing here is predicted. Each list lasts until it is asked for again.
WH_API const wh_item* wh_items(wh_client* client, uint32_t list, size_t* count);

typedef struct wh_trade {
  uint32_t partner;  ///< An entity.
  const char* partner_name;
  bool i_confirmed, they_confirmed;
} wh_trade;

/// False while no trade is open.
WH_API bool wh_get_trade(wh_client* client, wh_trade* trade);

typedef enum wh_item_verb {
  WH_OFFER,     ///< Opens a trade with `partner` if need be, and makes `items` this side. Confirmations lapse.
  WH_CONFIRM,   ///< Agrees to give `items` for `expected`. Done once the trade is saved; refused if it changes.
  WH_CANCEL,    ///< Ends the trade.
  WH_LOOK,      ///< Asks what the chest at `chest` holds,
  WH_DEPOSIT,   ///< moves `items` into it,
  WH_WITHDRAW,  ///< or out of it.
  WH_DISCARD,   ///< Burns `items`.
} wh_item_verb;

typedef struct wh_item_action {
  uint32_t verb;  ///< A wh_item_verb.
  uint32_t partner;
  wh_pos chest;
  const wh_item* items;  ///< At most 8.
  size_t item_count;
  const wh_item* expected;
  size_t expected_count;
} wh_item_action;

/// Returns the `request` of the event that will answer it; 0 if it cannot be sent. An action that moves items is asked
/// again after a reconnect, and takes effect once.
WH_API uint32_t wh_use_items(wh_client* client, const wh_item_action* action);

// Meshes

/// A mesh is that of a node: 32 cells a side, each of 2^level voxels. The nodes of level 0 are the chunks.
typedef struct wh_mesh_job {
  wh_pos chunk;         ///< In nodes of its level.
  const uint8_t* data;  ///< All that a mesher needs; copy it to hand it to another thread.
  size_t size;          ///< 0: there is nothing to draw for this node any more.
  uint32_t level;
  /// It belongs with the next job. Show the results in order, and those that belong together in one frame: the land
  /// then never has a hole, nor two levels in one place.
  bool more;
} wh_mesh_job;

/// The next node whose mesh is missing or out of date: underfoot first, then what is in view and ahead. False if there
/// is none for now. Chunks are drawn up to `view_m` (at most 1,024). Without a horizon there are only those, and past
/// the server's view range they are as generated.
WH_API bool wh_next_mesh_job(wh_client* client, uint32_t view_m, wh_mesh_job* job);
/// From now on, ever coarser nodes are drawn past the chunks, this far or as far as the server allows. It is 0 at
/// first, and for a thin client.
WH_API void wh_set_horizon(wh_client* client, uint32_t metres);
/// All within this many metres has had a job: a place for the fog while the land fills in.
WH_API uint32_t wh_meshed_m(wh_client* client);

typedef struct wh_vertex {
  uint8_t x, y, z;  ///< In cells from the node's lowest corner: 0 to 32.
  uint8_t face;     ///< 0 to 5: it looks along -x, +x, -y, +y, -z, +z.
  uint16_t material;
  uint8_t occlusion;  ///< 0 in the open, to 3 in an inside corner.
  uint8_t far_side;   ///< Bits 0, 1 and 2: it is at its quad's high end along x, y and z.
} wh_vertex;

typedef struct wh_smooth_vertex {
  uint16_t x, y, z;  ///< In 1,024ths of a cell, from four cells below the node's lowest corner on each axis.
  /// The normal's x and z, where |x| + |y| + |z| is 127. For y below 0, each is 127 less the other's size, with its own
  /// sign.
  int8_t normal[2];
  uint8_t materials[4];  ///< Of its quad's four vertices, to blend between.
} wh_smooth_vertex;

/// Four vertices a quad, anticlockwise from outside: draw the triangles 0 1 2 and 0 2 3. The opaque quads come first.
typedef struct wh_mesh {
  const wh_vertex* vertices;
  uint32_t opaque_quads, translucent_quads;
  const wh_smooth_vertex* smooth_vertices;  ///< The ground of a smooth world.
  uint32_t smooth_quads;
} wh_mesh;

/// Generates land and meshes it. Keep one for each thread that runs jobs; it grows to about 17 MB.
typedef struct wh_mesher wh_mesher;
WH_API wh_mesher* wh_mesher_create(void);
WH_API void wh_mesher_destroy(wh_mesher* mesher);
/// False if the bytes are not a job's.
WH_API bool wh_mesher_run(wh_mesher* mesher, const uint8_t* data, size_t size, wh_mesh* mesh);

// A transport of your own, such as a WebSocket

/// The client decides when to connect and when to give up. It calls these from wh_update and wh_destroy alone.
typedef struct wh_transport {
  void* context;
  /// Starts to get a token and to connect with it.
  void (*open)(void* context);
  /// May be null. A chance to report what has happened since the last one.
  void (*poll)(void* context, wh_client* client);
  /// A payload that cannot go out now may be dropped.
  void (*send)(void* context, const uint8_t* payload, size_t size);
  /// Follows each `open`. Report nothing more of that connection.
  void (*close)(void* context);
  /// May be null. The last call.
  void (*release)(void* context);
} wh_transport;

/// For the `protocol` of a join.
WH_API uint32_t wh_protocol_version(void);
/// The URL of a WH_EVENT_ASSETS may then lack a scheme, and is relative to the server's.
WH_API wh_client* wh_create(const wh_transport* transport, bool thin);
WH_API void wh_transport_received(wh_client* client, const uint8_t* payload, size_t size);
/// The connection could not be made, or has ended. Unless `for_good`, the client tries again, waiting ever longer.
WH_API void wh_transport_failed(wh_client* client, const char* reason, bool for_good);

#ifdef __cplusplus
}
#endif

#endif
