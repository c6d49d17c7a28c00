/* Run the controller that fan.py exported. */
#include <stdio.h>

#include "fan.h"

int main(void) {
    for (double temperature = 16; temperature <= 34; temperature += 6) {
        double inputs[fan_n_inputs] = {temperature, 60}, speed;
        int status = cfuzzy_evaluate_f64(&fan_system, inputs, 1, fan_n_inputs, 1, 0, &speed);
        if (status != CFUZZY_OK) {
            fprintf(stderr, "%s\n", cfuzzy_status_message(status));
            return 1;
        }
        printf("%s %g: %s %.4f\n", fan_input_names[0], temperature, fan_output_names[0], speed);
    }
    return 0;
}
