/* Draws two balls over a chequered floor, in characters. Vectors are passed by value. */

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define WIDTH 48
#define HEIGHT 16
#define EPSILON 1e-6
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    Vector origin, direction;
} Ray;

typedef struct Shape Shape;

typedef struct {
    double distance;
    Vector normal;
    float brightness;
} Hit;

struct Shape {
    bool (*meet)(const Shape *self, Ray ray, Hit *hit);
    Vector centre;
    double radius;
};

static inline Vector add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }

static inline Vector scale(Vector a, double k) { return (Vector){a.x * k, a.y * k, a.z * k}; }

static inline double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static Vector unit(Vector a) { return scale(a, 1 / sqrt(dot(a, a))); }

static Vector along(Ray ray, double distance) {
    return add(ray.origin, scale(ray.direction, distance));
}

static bool meet_ball(const Shape *self, Ray ray, Hit *hit) {
    Vector from_centre = add(ray.origin, scale(self->centre, -1));
    double half = dot(from_centre, ray.direction);
    double gap = half * half - dot(from_centre, from_centre) + self->radius * self->radius;
    if (gap < 0) return false;
    hit->distance = -half - sqrt(gap);
    hit->normal = unit(add(along(ray, hit->distance), scale(self->centre, -1)));
    hit->brightness = 1;
    return hit->distance > EPSILON;
}

static bool meet_floor(const Shape *self, Ray ray, Hit *hit) {
    if (fabs(ray.direction.y) < EPSILON) return false;
    double distance = (self->centre.y - ray.origin.y) / ray.direction.y;
    Vector point = along(ray, distance);
    long square = (long)floor(point.x) + (long)floor(point.z);
    *hit = (Hit){distance, {.y = 1}, square & 1 ? 0.25f : 0.5f};
    return distance > EPSILON;
}

static const Shape SCENE[] = {
    {meet_ball, {-0.9, 0, 3.5}, 1},
    {meet_ball, {1.2, -0.4, 2.8}, 0.6},
    {.meet = meet_floor, .centre.y = -1},
};

static Hit nearest(Ray ray) {
    Hit best = {.distance = INFINITY};
    for (size_t i = 0; i < sizeof SCENE / sizeof *SCENE; i++) {
        Hit hit;
        if (SCENE[i].meet(&SCENE[i], ray, &hit) && hit.distance < best.distance) best = hit;
    }
    return best;
}

static char shade(Ray ray) {
    static const char RAMP[] = ".:-=+*#%@";
    const Vector light = unit((Vector){-1, 2, -1.5});
    Hit hit = nearest(ray);
    if (!isfinite(hit.distance)) return ' ';
    bool in_shadow = isfinite(nearest((Ray){along(ray, hit.distance), light}).distance);
    double level = in_shadow ? 0 : hit.brightness * dot(hit.normal, light);
    int last = sizeof RAMP - 2, step = (int)(level * (last + 1));
    return RAMP[CLAMP(step, 0, last)];
}

int main(void) {
    for (int row = 0; row < HEIGHT; row++) {
        char line[WIDTH + 1] = "";
        for (int column = 0; column < WIDTH; column++) {
            Vector towards = {(column - WIDTH / 2.0) / 32, (HEIGHT / 2.0 - row - 0.5) / 16, 1};
            line[column] = shade((Ray){.direction = unit(towards)});
        }
        printf("|%s|\n", line);
    }
    return 0;
}
