"""Public tables on which the automatic model meets its peers."""

from tests.benchmarks.populations import POPULATIONS, Population

NAMED = {
    "ames": Population("modeldata", "ames", "Sale_Price"),
    "concrete": Population("modeldata", "concrete", "compressive_strength"),
    "hotel_rates": POPULATIONS["hotel_rates"],
    "credit_data": Population("modeldata", "credit_data", "Status"),
    "attrition": Population("modeldata", "attrition", "Attrition"),
    "lending_club": Population("modeldata", "lending_club", "Class"),
    "hpc_data": Population("modeldata", "hpc_data", "class"),
    "diamonds": POPULATIONS["diamonds"],
    "CPS1988": POPULATIONS["CPS1988"],
}
# The model's settings were chosen on NAMED and TUNING. Only UNSEEN and LARGE test them.
TUNING = {
    "Computers": Population("Ecdat", "Computers", "price"),
    "Wages": Population("Ecdat", "Wages", "lwage"),
    "Fishing": Population("Ecdat", "Fishing", "mode", without="price catch"),
    "deliveries": Population("modeldata", "deliveries", "time_to_delivery"),
    "mlc_churn": Population("modeldata", "mlc_churn", "churn"),
    "cells": Population("modeldata", "cells", "class", without="case"),
    "car_prices": Population("modeldata", "car_prices", "Price"),
    "Sacramento": Population("modeldata", "Sacramento", "price"),
    "stackoverflow": Population("modeldata", "stackoverflow", "Salary"),
    "taxi": Population("modeldata", "taxi", "tip"),
    "College": Population("ISLR", "College", "Apps"),
    "OJ": Population("ISLR", "OJ", "Purchase"),
    "spam7": Population("DAAG", "spam7", "yesno"),
    "BEPS": Population("carData", "BEPS", "vote"),
    "NMES1988": Population("AER", "NMES1988", "visits"),
    "SaratogaHouses": Population("mosaicData", "SaratogaHouses", "price"),
    "nycflights": Population("openintro", "nycflights", "arr_delay", without="tailnum arr_time year"),
    "storms": Population("dplyr", "storms", "wind", without="category"),
    "txhousing": Population("ggplot2", "txhousing", "median", without="volume"),
    "Chem97": Population("mlmRev", "Chem97", "score", "lea gender age gcsescore"),
    "k401ksubs": Population("wooldridge", "k401ksubs", "nettfa", "inc marr male age fsize e401k pira"),
}
UNSEEN = {
    "Boston": Population("MASS", "Boston", "medv", without="black"),
    "quakes": Population("datasets", "quakes", "mag"),
    "NOxEmissions": Population("robustbase", "NOxEmissions", "LNOx"),
    "RailTrail": Population("mosaicData", "RailTrail", "volume"),
    "Wage": Population("ISLR", "Wage", "wage", without="logwage"),
    "HousePrices": Population("AER", "HousePrices", "price"),
    "rwm5yr": Population("COUNT", "rwm5yr", "docvis", "age outwork female married kids hhninc educ self"),
    "movies": Population("ggplot2movies", "movies", "rating", "year length budget votes mpaa Action Comedy Drama"),
    "wa_churn": Population("modeldata", "wa_churn", "churn"),
    "HMDA": Population("AER", "HMDA", "deny"),
    "email": Population("openintro", "email", "spam", without="time"),
    "Caravan": Population("ISLR", "Caravan", "Purchase"),
    "Womenlf": Population("carData", "Womenlf", "partic"),
    "GSS7402": Population("AER", "GSS7402", "kids"),
    "Chile": Population("carData", "Chile", "vote"),
}
LARGE = {
    "diamonds, all": NAMED["diamonds"],
    "Fertility": Population("AER", "Fertility", "morekids"),
}
