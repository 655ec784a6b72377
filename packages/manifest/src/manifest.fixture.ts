// Manifests in the shape of NVIDIA's.
export const aFile = (FileName: string, Type = "Firmware") => ({
  Location: `https://files.example/${FileName}?token=secret`,
  LocationType: "HTTPS",
  FileName,
  Type,
});

export const aPackage = (Component: string, versions: Record<string, string>) => ({
  Component,
  Version: "P4978_0004",
  Type: "Prod",
  Locations: [aFile("package.fwpkg")],
  SubComponents: Object.entries(versions).map(([Component, Version]) => ({ Component, Version })),
});

export const BMC = aPackage("BMC+FPGA+EROT", { BMC: "88.1", SMR: "0.24", ERoT: "2.0" });
export const BIOS = aPackage("SBIOS+EROT", { SBIOS: "1.0", ERoT: "1.5" });
export const CPLD = aPackage("CPLD", { CPLD1: "CPLD000370_REV0600", CPLD2: "CPLD000377_REV0800" });
export const IMAGE = {
  ...aPackage("NVOS", { QM3: "35_2014_1974" }),
  Locations: [aFile("nvos-amd64-25.02.2553.bin", "Binary"), aFile("notes.pdf", "Misc")],
};

export const aBoard = (Firmware: object[], Software: object[] = [], Type = "Switch Tray") => ({
  Type,
  Components: { Firmware, Software },
});

export const aManifest = (BoardSKUs: unknown[], keys = {}) =>
  JSON.stringify({ ProductName: "DGXGB200", Milestones: [{ Name: "1.3.6", BoardSKUs }], ...keys });
