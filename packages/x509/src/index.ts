// The library needs this polyfill to have run first. A split bundle keeps that order only if one module imports both.
import "reflect-metadata";

export * from "@peculiar/x509";
