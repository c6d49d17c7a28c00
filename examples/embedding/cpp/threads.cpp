// Fuzzy c-means on the program's own threads: split the rows, and add up the parts' sums.
#include <cfuzzy.h>

#include <cmath>
#include <cstdio>
#include <future>
#include <stdexcept>
#include <vector>

static void check(int status) {
    if (status != CFUZZY_OK) throw std::runtime_error(cfuzzy_status_message(status));
}

int main() {
    const ptrdiff_t n = 30000, d = 2, c = 3, n_parts = 4;
    std::vector<double> x, centers = {0, 0, 5, 0, 10, 0};
    for (ptrdiff_t i = 0; i < n; i++)  // three rings
        x.insert(x.end(), {4 * (i % 3) + std::cos(i), 3 * (i % 3) + std::sin(i)});

    const std::vector<double> no_sums(cfuzzy_sums_length(c, d));
    auto sums_of_part = [&](ptrdiff_t part) {
        const ptrdiff_t first = n * part / n_parts, count = n * (part + 1) / n_parts - first;
        auto sums = no_sums;
        check(cfuzzy_pass_f64(&x[first * d], nullptr, count, d, centers.data(), c, 2, sums.data()));
        return sums;
    };

    for (int iteration = 0; iteration < 10; iteration++) {
        std::vector<std::future<std::vector<double>>> parts;
        for (ptrdiff_t part = 0; part < n_parts; part++)
            parts.push_back(std::async(std::launch::async, sums_of_part, part));
        auto total = no_sums;
        for (auto &part : parts) check(cfuzzy_add_sums(total.data(), part.get().data(), c, d));
        check(cfuzzy_move_centers_f64(total.data(), c, d, centers.data(), nullptr));
    }
    for (ptrdiff_t k = 0; k < c; k++)
        std::printf("centre %.6f %.6f\n", centers[k * d], centers[k * d + 1]);
}
