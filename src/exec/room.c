#include "exec/room.h"

void vx_room_init(vx_room *room, int64_t size)
{
    *room = (vx_room){.size = size};
    pthread_mutex_init(&room->lock, NULL);
    pthread_cond_init(&room->changed, NULL);
}

void vx_room_free(vx_room *room)
{
    pthread_mutex_destroy(&room->lock);
    pthread_cond_destroy(&room->changed);
}

voxcl_status vx_room_enter(vx_room *room, vx_work *work)
{
    voxcl_status status = VOXCL_OK;
    pthread_mutex_lock(&room->lock);
    const int64_t ticket = room->arrived++;
    while (status == VOXCL_OK && room->admitted != ticket)
        status = vx_work_wait(work, &room->changed, &room->lock);
    pthread_mutex_unlock(&room->lock);
    return status;
}

static void add(vx_room *room, int64_t *count, int64_t change)
{
    pthread_mutex_lock(&room->lock);
    *count += change;
    pthread_mutex_unlock(&room->lock);
    pthread_cond_broadcast(&room->changed);
}

void vx_room_leave_door(vx_room *room)
{
    add(room, &room->admitted, 1);
}

voxcl_status vx_claim_raise(vx_claim *claim, int64_t bytes, vx_work *work)
{
    vx_room *room = claim->room;
    voxcl_status status = VOXCL_OK;
    pthread_mutex_lock(&room->lock);
    while (status == VOXCL_OK && room->taken > claim->bytes &&
           room->taken - claim->bytes + bytes > room->size)
        status = vx_work_wait(work, &room->changed, &room->lock);
    room->taken += bytes - claim->bytes;
    claim->bytes = bytes;
    pthread_mutex_unlock(&room->lock);
    return status;
}

void vx_claim_lower(vx_claim *claim, int64_t bytes)
{
    if (bytes >= claim->bytes)
        return;
    add(claim->room, &claim->room->taken, bytes - claim->bytes);
    claim->bytes = bytes;
}
