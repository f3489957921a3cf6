import numpy as np
import pandas as pd

wavelengths = np.arange(1100, 1850, 50)
FLOWERS = {"clover": 1200, "heather": 1300, "lime": 1750}


def peak(centre, width):
    return np.exp(-0.5 * ((wavelengths - centre) / width) ** 2)


def load_jars(n, seed=8):
    rs = np.random.RandomState(seed)
    rows = []
    for _ in range(n):
        flower = str(rs.choice(list(FLOWERS)))
        syrup = rs.uniform(0, 0.45)
        pure = peak(1450, 90) + 0.3 * peak(FLOWERS[flower], 60)
        absorbance = (1 - syrup) * pure + syrup * peak(1600, 70)
        absorbance = rs.uniform(0.8, 1.2) * absorbance + rs.normal(0.1, 0.01, len(wavelengths))
        bands = {f"nm{w}": a for w, a in zip(wavelengths, absorbance)}
        rows.append({"flower": flower, "syrup": syrup, **bands})
    return pd.DataFrame(rows)
