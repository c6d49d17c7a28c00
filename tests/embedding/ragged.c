/* Holds libcfuzzy to the definitions on sizes around every vector and tile width, in arrays of
   exactly the size asked for. It needs no Python, so it also runs under emulators. Compile it with
   -Dreal=float -DBITS=32, or with -Dreal=double -DBITS=64. */
#include <cfuzzy.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define JOIN(name, bits) cfuzzy_##name##_f##bits
#define NAME(name, bits) JOIN(name, bits)
#define CALL(name, ...) EXPECT(NAME(name, BITS)(__VA_ARGS__) >= CFUZZY_OK)
#define EXPECT(condition) \
    if (!(condition)) fprintf(stderr, "line %d fails: %s\n", __LINE__, #condition), exit(1)
#define EXPECT_NEAR(a, b) EXPECT(fabs((a) - (b)) <= (BITS == 32 ? 1e-4 : 1e-11) * (1 + fabs(b)))
#define EACH(i, count) for (ptrdiff_t i = 0; i < (count); i++)

static real *random_degrees(ptrdiff_t count) {
    real *values = malloc((size_t)count * sizeof(real));
    EACH(i, count) values[i] = (real)(rand() / (RAND_MAX + 1.0));
    return values;
}

static double squared_distance(const real *a, const real *b, ptrdiff_t d) {
    double total = 0;
    EACH(f, d) total += ((double)a[f] - b[f]) * ((double)a[f] - b[f]);
    return total;
}

static void expect_memberships(const real *x, const real *centers, const real *u, ptrdiff_t n,
                               ptrdiff_t d, ptrdiff_t c, double m) {
    EACH(i, n) {
        double total = 0;
        EACH(k, c) total += pow(squared_distance(x + i * d, centers + k * d, d), -1 / (m - 1));
        EACH(k, isfinite(total) ? c : 0) {
            double pull = pow(squared_distance(x + i * d, centers + k * d, d), -1 / (m - 1));
            EXPECT_NEAR(u[i * c + k], pull / total);
        }
    }
}

static void check_clustering(ptrdiff_t n, ptrdiff_t d, ptrdiff_t c, double m) {
    real *x = random_degrees(n * d), *w = random_degrees(n), *u = random_degrees(n * c);
    real *centers = random_degrees(c * d), *means = random_degrees(c * d);
    double *sums = malloc((size_t)cfuzzy_sums_length(c, d) * sizeof(double));
    ptrdiff_t *labels = malloc((size_t)n * sizeof(ptrdiff_t));
    cfuzzy_summary summary;

    CALL(update_memberships, x, n, d, centers, c, m, u);
    expect_memberships(x, centers, u, n, d, c, m);
    CALL(update_centers, x, w, n, d, u, c, m, means);
    CALL(pass, x, w, n, d, centers, c, m, sums);
    CALL(move_centers, sums, c, d, centers, NULL);
    EACH(k, c) EACH(f, d) {
        double mass = 0, moment = 0;
        EACH(i, n) {
            double pull = w[i] * pow(u[i * c + k], m);
            mass += pull, moment += pull * x[i * d + f];
        }
        EXPECT_NEAR(means[k * d + f], moment / mass);
        EXPECT_NEAR(centers[k * d + f], moment / mass);
    }
    if (c <= n && n * d * c < 5000) {
        CALL(fcm, x, w, n, d, c, NULL, centers, u, labels, &summary);
        if (summary.m >= 1.2) expect_memberships(x, centers, u, n, d, c, summary.m);
        EACH(i, n) EACH(k, c) EXPECT(u[i * c + k] <= u[i * c + labels[i]]);
    }
    free(x), free(w), free(u), free(centers), free(means), free(sums), free(labels);
}

static void check_composition(ptrdiff_t n, ptrdiff_t inner, ptrdiff_t p) {
    real *a = random_degrees(n * inner), *b = random_degrees(inner * p);
    real *by_min = random_degrees(n * p), *by_product = random_degrees(n * p);
    CALL(compose, a, b, n, inner, p, CFUZZY_MAX_MIN, by_min);
    CALL(compose, a, b, n, inner, p, CFUZZY_MAX_PRODUCT, by_product);
    EACH(i, n) EACH(j, p) {
        double of_minima = 0, of_products = 0;
        EACH(k, inner) {
            of_minima = fmax(of_minima, fmin(a[i * inner + k], b[k * p + j]));
            of_products = fmax(of_products, (real)(a[i * inner + k] * b[k * p + j]));
        }
        EXPECT(by_min[i * p + j] == of_minima && by_product[i * p + j] == of_products);
    }
    free(a), free(b), free(by_min), free(by_product);
}

static void check_closure(ptrdiff_t n, int symmetric) {
    real *r = random_degrees(n * n), *closure = random_degrees(n * n);
    EACH(i, symmetric ? n : 0) EACH(j, i) r[i * n + j] = r[j * n + i];
    CALL(transitive_closure, r, n, closure);
    EACH(k, n) EACH(i, n) EACH(j, n)
        r[i * n + j] = (real)fmax(r[i * n + j], fmin(r[i * n + k], r[k * n + j]));
    EACH(i, n * n) EXPECT(closure[i] == r[i]);
    free(r), free(closure);
}

int main(void) {
    const ptrdiff_t rows[] = {1, 2, 7, 31, 33, 64, 65, 129, 257}, widths[] = {1, 2, 3, 5, 9, 17, 33};
    const double fuzzifiers[] = {2, 1.5, 3, 2.4};
    EXPECT(cfuzzy_abi_version() == CFUZZY_ABI_VERSION);
    EACH(i, 9) {
        EACH(j, 7) EACH(k, 7) {
            if (k < 6) check_clustering(rows[i], widths[j], widths[k], fuzzifiers[(i + j + k) % 4]);
            check_composition(rows[i], widths[j], widths[k]);
        }
        check_composition(rows[8 - i], 70, rows[i]);
        if (i < 8) check_closure(rows[i], 0), check_closure(rows[i], 1);
    }
    puts(cfuzzy_simd());
    return 0;
}
