"""Design a fan controller in Python, and export it for fan.c."""

import cfuzzy as cf

temperature = cf.Variable(
    "temperature", (15, 35), {"cool": cf.triangle(15, 15, 28), "hot": cf.triangle(22, 35, 35)}
)
humidity = cf.Variable("humidity", (0, 100), {"damp": cf.gaussian(100, 25)})
speed = cf.Variable(
    "speed", (0, 3000), {"slow": cf.triangle(0, 0, 1800), "fast": cf.gaussian(3000, 600)}
)
system = cf.Mamdani(
    [temperature, humidity],
    [speed],
    """
    if temperature is cool then speed is slow
    if temperature is hot or humidity is damp then speed is fast
    """,
    clip=True,
)

if __name__ == "__main__":
    system.write_c_header("fan.h")
