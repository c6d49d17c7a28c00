/* Cluster the iris flowers, and print the centres. */
#include <cfuzzy.h>
#include <stdio.h>

enum { N_ROWS = 150, N_FEATURES = 4, N_CLUSTERS = 3 };

int main(int argc, char **argv) {
    double x[N_ROWS * N_FEATURES], centers[N_CLUSTERS * N_FEATURES];
    cfuzzy_summary summary;
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    for (double *row = x; row < x + N_ROWS * N_FEATURES; row += N_FEATURES) {
        /* Skips the heading, or the previous row's species. */
        if (!file || fscanf(file, "%*[^\n] %lf,%lf,%lf,%lf", row, row + 1, row + 2, row + 3) != 4) {
            fprintf(stderr, "usage: iris path/to/iris.csv\n");
            return 2;
        }
    }
    fclose(file);

    int status =
        cfuzzy_fcm_f64(x, NULL, N_ROWS, N_FEATURES, N_CLUSTERS, NULL, centers, NULL, NULL, &summary);
    if (status != CFUZZY_OK) {
        fprintf(stderr, "%s\n", cfuzzy_status_message(status));
        return 1;
    }
    for (double *v = centers; v < centers + N_CLUSTERS * N_FEATURES; v += N_FEATURES)
        printf("centre %.6f %.6f %.6f %.6f\n", v[0], v[1], v[2], v[3]);
    printf("objective %.6f\n", summary.objective);
    return 0;
}
